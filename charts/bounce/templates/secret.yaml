{{- if not .Values.auth.existingSecret }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "bounce.metadata" (list . "auth") | nindent 2 }}
data:
  {{- range $key, $value := include "bounce.secrets" . | fromJson }}
  {{ $key }}: {{ b64enc $value | quote }}
  {{- end }}
{{- else if .Values.auth.token }}
{{- fail "set auth.token or auth.existingSecret, not both" }}
{{- end }}
