{{/* The chart's own Secret as JSON: what is given, else what is there, else something new.
It is kept in the root context, so that every template sees the same random values. */}}
{{- define "bounce.secrets" -}}
{{- if not (hasKey . "bounceSecrets") -}}
  {{- $live := (lookup "v1" "Secret" .Release.Namespace (printf "%s-auth" .Release.Name)).data | default dict -}}
  {{- $token := .Values.auth.token | default (get $live "token" | b64dec) | default (randAlphaNum 32) | toString -}}
  {{- $workers := get $live "workers" | b64dec | default (printf "workers:%s" $token | sha256sum) -}}
  {{- $_ := set . "bounceSecrets" (dict "token" $token "workers" $workers) -}}
{{- end -}}
{{- toJson .bounceSecrets -}}
{{- end }}

{{/* Changes when a secret that the component's pods read does. Takes (list ROOT COMPONENT). */}}
{{- define "bounce.secretChecksum" -}}
{{- if not (first .).Values.auth.existingSecret -}}
  {{- $secrets := include "bounce.secrets" (first .) | fromJson -}}
  {{- ternary $secrets (omit $secrets "token") (eq (last .) "direct") | toJson | sha256sum | trunc 8 -}}
{{- end -}}
{{- end }}

{{/* A secretKeyRef. Takes (list ROOT "token") or (list ROOT "workers"). */}}
{{- define "bounce.secretRef" -}}
{{- $auth := (first .).Values.auth -}}
{{- if $auth.existingSecret -}}
  {{- dict "name" $auth.existingSecret "key" (get $auth.existingSecretKeys (last .)) | toJson -}}
{{- else -}}
  {{- dict "name" (printf "%s-auth" (first .).Release.Name) "key" (last .) | toJson -}}
{{- end -}}
{{- end }}
