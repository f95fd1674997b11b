{{- with .Values.httpRoute }}
{{- if .enabled }}
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: {{ $.Release.Name | quote }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "bounce.labels" (list $ "gateway") | nindent 4 }}
  {{- with .annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  parentRefs:
    {{- .parentRefs | default nil | required "httpRoute.enabled needs httpRoute.parentRefs" | toYaml | nindent 4 }}
  {{- with .hostnames }}
  hostnames:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  rules:
    - matches:
        - path: {type: PathPrefix, value: /}
      backendRefs:
        - {name: {{ $.Release.Name | quote }}, port: {{ $.Values.service.port }}}
      # No limit: a stream never ends, and the gateway cuts off stalled clients itself.
      timeouts: {request: 0s, backendRequest: 0s}
{{- end }}
{{- end }}
