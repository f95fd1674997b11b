apiVersion: v1
kind: Pod
metadata:
  {{- include "bounce.metadata" (list . "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    # It stays after a success too, for `helm test --logs`.
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "bounce.podSpec" (list . "direct") | nindent 2 }}
  automountServiceAccountToken: false
  restartPolicy: Never
  containers:
    - name: smoke-test
      {{- include "bounce.container" (list . "direct") | nindent 6 }}
      resources:
        requests: {cpu: 10m, memory: 16Mi}
        limits: {cpu: 500m, memory: 64Mi}
      command:
        - sh
        - -c
        - |
          {{- .Files.Get "scripts/smoke-test.sh" | trim | nindent 10 }}
      env:
        - name: BOUNCE_URL
          value: http://{{ .Release.Name }}:{{ .Values.service.port }}
        - name: BOUNCE_TOKEN
          valueFrom: {secretKeyRef: {{ include "bounce.secretRef" (list . "token") }}}
