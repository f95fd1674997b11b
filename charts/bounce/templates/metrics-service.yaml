apiVersion: v1
kind: Service
metadata:
  {{- include "bounce.metadata" (list . "metrics") | nindent 2 }}
  {{- with .Values.metrics.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  selector:
    {{- include "bounce.selector" (list . "direct") | nindent 4 }}
  ports:
    - {name: metrics, port: 9090}
