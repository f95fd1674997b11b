{{- with .Values.indirect.disruptionBudget }}
{{- if .enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "bounce.metadata" (list $ "indirect") | nindent 2 }}
spec:
  maxUnavailable: {{ .maxUnavailable | default "25%" | toJson }}
  selector:
    matchLabels:
      {{- include "bounce.selector" (list $ "indirect") | nindent 6 }}
{{- end }}
{{- end }}
