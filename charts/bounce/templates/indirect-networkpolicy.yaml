{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "bounce.metadata" (list . "indirect") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "bounce.selector" (list . "indirect") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - podSelector:
            matchLabels:
              {{- include "bounce.selector" (list . "direct") | nindent 14 }}
      ports:
        {{- range include "bounce.workerPorts" . | fromYaml }}
        - port: {{ . }}
        {{- end }}
    # To any address, since a cluster's DNS may run on the node.
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
{{- end }}
