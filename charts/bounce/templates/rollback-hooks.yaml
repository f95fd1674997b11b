{{- define "bounce.rollbackMetadata" -}}
{{ include "bounce.metadata" (list (first .) "rollback") }}
annotations:
  helm.sh/hook: {{ last . }}
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}

{{- /* These carry the running replica count across `helm rollback`. `helm template` must leave them
out, or applying its output would run them, and it alone has no API version with a kind in it. */}}
{{- if and (.Capabilities.APIVersions.Has "v1/Pod") (not (kindIs "invalid" .Values.indirect.replicas)) }}
{{- $both := list . "pre-rollback,post-rollback" }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "bounce.rollbackMetadata" $both | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "bounce.rollbackMetadata" $both | nindent 2 }}
rules:
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [{{ .Release.Name }}-indirect]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "bounce.rollbackMetadata" $both | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name }}-rollback}
subjects:
  - {kind: ServiceAccount, name: {{ .Release.Name }}-rollback, namespace: {{ quote .Release.Namespace }}}
{{- range $phase := list "pre-rollback" "post-rollback" }}
---
apiVersion: v1
kind: Pod
metadata:
  {{- include "bounce.rollbackMetadata" (list $ $phase) | nindent 2 }}
    helm.sh/hook-weight: "1"
spec:
  {{- include "bounce.podSpec" (list $ "direct") | nindent 2 }}
  serviceAccountName: {{ $.Release.Name }}-rollback
  restartPolicy: Never
  containers:
    - {{ include "bounce.scriptContainer" (list $ "keep-replicas") | indent 6 | trim }}
      args: [{{ $phase }}, {{ $.Release.Name }}-indirect, {{ int64 $.Values.indirect.replicas | quote }}]
{{- end }}
{{- end }}
