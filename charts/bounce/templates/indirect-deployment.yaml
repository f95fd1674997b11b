{{- $indirect := list . "indirect" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "bounce.metadata" $indirect | nindent 2 }}
spec:
  # No replicas: the gateway sets them, from the ConfigMap of this name.
  # Old workers may not speak the new protocol, and a full cluster has no room for both.
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 100%}
  selector:
    matchLabels:
      {{- include "bounce.selector" $indirect | nindent 6 }}
  template:
    metadata:
      {{- include "bounce.podMetadata" $indirect | nindent 6 }}
    spec:
      {{- include "bounce.podSpec" $indirect | nindent 6 }}
      {{- include "bounce.spread" $indirect | nindent 6 }}
      {{- with .Values.indirect.nodeAffinity }}
      affinity:
        nodeAffinity:
          {{- toYaml . | nindent 10 }}
      {{- end }}
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 5
      # No probes: a worker serves nothing, and the jobs of one that stalls are dealt out again.
      containers:
        - name: indirect
          {{- include "bounce.container" $indirect | nindent 10 }}
          args:
            - --direct={{ .Release.Name }}-direct:5550
            - --name=$(POD_NAME)
            {{- with .Values.indirect.threads }}
            - --threads={{ . }}
            {{- end }}
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: BOUNCE_SECRET
              valueFrom: {secretKeyRef: {{ include "bounce.secretRef" (list . "workers") }}}
          resources:
            {{- toYaml .Values.indirect.resources | nindent 12 }}
