{{/* The helpers that take a list want (list ROOT COMPONENT). */}}

{{- define "bounce.selector" -}}
app.kubernetes.io/name: bounce
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "bounce.labels" -}}
{{- $root := first . -}}
{{ include "bounce.selector" . }}
app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $root.Release.Service }}
helm.sh/chart: {{ printf "%s-%s" $root.Chart.Name $root.Chart.Version | replace "+" "_" | trunc 63 }}
{{- end }}

{{/* The metadata of a resource named RELEASE-COMPONENT. */}}
{{- define "bounce.metadata" -}}
name: {{ (first .).Release.Name }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "bounce.labels" . | nindent 2 }}
{{- end }}

{{/* No version among the labels: a new chart alone should restart nothing. */}}
{{- define "bounce.podMetadata" -}}
{{- $root := first . -}}
{{- $values := get $root.Values (last .) -}}
labels:
  {{- merge (include "bounce.selector" . | fromYaml) ($values.podLabels | default dict) | toYaml | nindent 2 }}
annotations:
  bounce/secret-checksum: {{ include "bounce.secretChecksum" . | quote }}
  {{- with $values.podAnnotations }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{/* What every pod's spec starts with. The component is "direct" or "indirect". */}}
{{- define "bounce.podSpec" -}}
{{- $root := first . -}}
{{- $values := get $root.Values (last .) -}}
{{- $platform := dict "kubernetes.io/os" "linux" "kubernetes.io/arch" $root.Values.architecture -}}
# A Service called bounce-max would otherwise set BOUNCE_MAX_… variables, which the programs read.
enableServiceLinks: false
securityContext:
  {{- toYaml $root.Values.podSecurityContext | nindent 2 }}
nodeSelector:
  {{- merge $platform ($values.nodeSelector | default dict) | toYaml | nindent 2 }}
{{- with $values.tolerations }}
tolerations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- with $values.priorityClassName }}
priorityClassName: {{ quote . }}
{{- end }}
{{- with $root.Values.imagePullSecrets }}
imagePullSecrets:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "bounce.spread" -}}
{{- $selector := dict "matchLabels" (include "bounce.selector" . | fromYaml) -}}
{{- $constraints := list -}}
{{- range (get (first .).Values (last .)).topologySpreadConstraints -}}
{{- $constraints = append $constraints (set (deepCopy .) "labelSelector" (.labelSelector | default $selector)) -}}
{{- end -}}
topologySpreadConstraints: {{ toJson $constraints }}
{{- end }}

{{/* What every container starts with. The component names the image. */}}
{{- define "bounce.container" -}}
{{- $image := (get (first .).Values (last .)).image -}}
image: {{ printf "%s:%v" $image.repository ($image.tag | default (first .).Chart.AppVersion) | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* The ports that workers dial. */}}
{{- define "bounce.workerPorts" -}}
{requests: 5550, results: 5551}
{{- end }}
