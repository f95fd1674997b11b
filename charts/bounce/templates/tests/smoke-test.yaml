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
    - {{ include "bounce.scriptContainer" (list . "smoke-test") | indent 6 | trim }}
      env:
        - name: BOUNCE_URL
          value: http://{{ .Release.Name }}:{{ .Values.service.port }}
        - name: BOUNCE_TOKEN
          valueFrom: {secretKeyRef: {{ include "bounce.secretRef" (list . "token") }}}
