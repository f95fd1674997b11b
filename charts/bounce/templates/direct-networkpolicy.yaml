{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "bounce.metadata" (list . "direct") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "bounce.selector" (list . "direct") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              {{- include "bounce.selector" (list . "indirect") | nindent 14 }}
      ports:
        {{- range include "bounce.workerPorts" . | fromYaml }}
        - port: {{ . }}
        {{- end }}
    - ports: [{port: 8080}]
      {{- with .Values.networkPolicy.httpFrom }}
      from:
        {{- toYaml . | nindent 8 }}
        - podSelector:
            matchLabels:
              {{- include "bounce.selector" (list $ "test") | nindent 14 }}
      {{- end }}
    - ports: [{port: 9090}]
      {{- with .Values.networkPolicy.metricsFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
