{{- /* How indirect.replicas reaches the workers. Were it in their Deployment, Helm would share that
field with the gateway and kubectl, and undo their scaling or fail on it.

The gateway scales to `configured` whenever that differs from `applied`, a key that it alone writes.
Until there is such a key it scales to `initial`, which carries a running count over from a chart
that did set the field. */ -}}
{{- $name := printf "%s-indirect" .Release.Name -}}
{{- $configured := ternary "" (int64 .Values.indirect.replicas | toString) (kindIs "invalid" .Values.indirect.replicas) -}}
{{- $live := lookup "apps/v1" "Deployment" .Release.Namespace $name -}}
{{- $notes := ($live.metadata).annotations | default dict -}}
{{- $initial := $configured -}}
{{- if and $live (has $configured (list "" (get $notes "bounce/configured-replicas"))) -}}
  {{- $initial = int64 $live.spec.replicas | default (get $notes "bounce/parked-replicas" | int64) -}}
{{- end -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "bounce.metadata" (list . "indirect") | nindent 2 }}
data:
  configured: {{ quote $configured }}
  initial: {{ quote $initial }}
