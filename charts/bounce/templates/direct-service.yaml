apiVersion: v1
kind: Service
metadata:
  {{- include "bounce.metadata" (list . "direct") | nindent 2 }}
spec:
  # Workers need not wait for the gateway.
  publishNotReadyAddresses: true
  selector:
    {{- include "bounce.selector" (list . "direct") | nindent 4 }}
  ports:
    {{- range $name, $port := include "bounce.workerPorts" . | fromYaml }}
    - {name: {{ $name }}, port: {{ $port }}}
    {{- end }}
