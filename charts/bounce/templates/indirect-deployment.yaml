{{- $indirect := list . "indirect" -}}
{{- $configured := .Values.indirect.replicas -}}
{{- $live := lookup "apps/v1" "Deployment" .Release.Namespace (printf "%s-indirect" .Release.Name) -}}
{{- $notes := ($live.metadata).annotations | default dict -}}
{{- $parked := get $notes "bounce/parked-replicas" | int64 -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "bounce.metadata" $indirect | nindent 2 }}
  {{- if not (kindIs "invalid" $configured) }}
  annotations:
    bounce/configured-replicas: {{ int64 $configured | quote }}
    {{- if $parked }}
    # An upgrade wakes parked workers, since it may be the one that turns parking off.
    bounce/parked-replicas: "0"
    {{- end }}
  {{- end }}
spec:
  {{- if kindIs "invalid" $configured }}
  {{- else if eq (get $notes "bounce/configured-replicas") (int64 $configured | toString) }}
  replicas: {{ int64 $live.spec.replicas | default $parked }}
  {{- else }}
  replicas: {{ int64 $configured }}
  {{- end }}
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
