apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "bounce.metadata" (list . "gateway") | nindent 2 }}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "bounce.metadata" (list . "gateway") | nindent 2 }}
rules:
  # Parking writes an annotation, which the scale alone cannot carry.
  - apiGroups: [apps]
    resources: [deployments/scale{{ if .Values.indirect.parkAfterMinutes }}, deployments{{ end }}]
    resourceNames: [{{ .Release.Name }}-indirect]
    verbs: [get, patch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [{{ .Release.Name }}-indirect]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "bounce.metadata" (list . "gateway") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name }}-gateway}
subjects:
  - {kind: ServiceAccount, name: {{ .Release.Name }}-gateway, namespace: {{ quote .Release.Namespace }}}
