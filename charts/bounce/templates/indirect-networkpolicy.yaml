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
    # To any address, since a cluster's DNS may run on the node. A policy sees the port of the pod
    # behind a Service, which on OpenShift is 5353.
    - ports:
        {{- range list 53 5353 }}
        - {port: {{ . }}, protocol: UDP}
        - {port: {{ . }}, protocol: TCP}
        {{- end }}
{{- end }}
