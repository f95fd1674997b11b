{{- $direct := list . "direct" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "bounce.metadata" $direct | nindent 2 }}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- include "bounce.selector" $direct | nindent 6 }}
  template:
    metadata:
      {{- include "bounce.podMetadata" $direct | nindent 6 }}
    spec:
      {{- include "bounce.podSpec" $direct | nindent 6 }}
      {{- include "bounce.spread" $direct | nindent 6 }}
      affinity:
        # Recreate covers upgrades, but a deleted pod is replaced while it is still ending. This
        # holds the new one back on the same node, as the ReadWriteOnce volume does on any other.
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels:
                  {{- include "bounce.selector" $direct | nindent 18 }}
        {{- with .Values.direct.nodeAffinity }}
        nodeAffinity:
          {{- toYaml . | nindent 10 }}
        {{- end }}
      serviceAccountName: {{ .Release.Name }}-gateway
      automountServiceAccountToken: false # Only the gateway's container gets it, below.
      terminationGracePeriodSeconds: 5
      containers:
        - name: gateway
          {{- include "bounce.container" $direct | nindent 10 }}
          command: [bounce-gateway]
          args:
            - --data=/data
            - --direct=127.0.0.1:5550
            - --bind=*
            - --port=8080
            - --metrics-port=9090
            - --deployment={{ .Release.Name }}-indirect
            - --replicas-from={{ .Release.Name }}-indirect
            - --max-workers={{ int64 .Values.indirect.maxReplicas }}
            - --max-viewers={{ int64 .Values.gateway.maxViewers }}
            - --max-upload-mb={{ int64 .Values.gateway.maxUploadMb }}
            {{- range $value, $flag := dict "idleTimeoutSeconds" "idle-timeout" "maxWorkspaces" "max-workspaces" "sleepAfterSeconds" "sleep-after" "revisions" "revisions" "maxVisitors" "max-visitors" }}
            {{- if hasKey $.Values.gateway $value }}
            - --{{ $flag }}={{ get $.Values.gateway $value | int64 }}
            {{- end }}
            {{- end }}
            - --stills-mb={{ .Values.gateway.stillsMb | default (include "bounce.mb" .Values.persistence.size | mulf 0.6) | int64 | max 1 }}
            {{- with include "bounce.sceneMemoryMb" . }}
            - --scene-memory-mb={{ . }}
            {{- end }}
            {{- with .Values.indirect.parkAfterMinutes }}
            - --park-after-minutes={{ . }}
            {{- end }}
          env:
            - name: BOUNCE_TOKEN
              valueFrom: {secretKeyRef: {{ include "bounce.secretRef" (list . "token") }}}
            - name: BOUNCE_SECRET
              valueFrom: {secretKeyRef: {{ include "bounce.secretRef" (list . "workers") }}}
            {{- range $name, $limit := .Values.importer.limits }}
            - name: BOUNCE_{{ snakecase $name | upper }}
              value: {{ int64 $limit | quote }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
          # After an upgrade the scene may have to be imported again, which can take minutes.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 900
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 10
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            {{- toYaml .Values.gateway.resources | nindent 12 }}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - name: service-account
              mountPath: /var/run/secrets/kubernetes.io/serviceaccount
              readOnly: true
        - name: direct
          {{- include "bounce.container" $direct | nindent 10 }}
          command: [bounce-direct]
          args:
            - --listen=*:5550
            - --store=/data/cache
            - --scratch=/scratch
            - --roles={{ .Values.roles }}
            - --link-mbit={{ int .Values.linkMbit }}
            {{- with .Values.direct.threads }}
            - --threads={{ . }}
            {{- end }}
          env:
            - name: BOUNCE_SECRET
              valueFrom: {secretKeyRef: {{ include "bounce.secretRef" (list . "workers") }}}
          ports:
            {{- range $name, $port := include "bounce.workerPorts" . | fromYaml }}
            - {name: {{ $name }}, containerPort: {{ $port }}}
            {{- end }}
          livenessProbe:
            exec: {command: [bounce-direct, --probe, "--listen=127.0.0.1:5550"]}
            initialDelaySeconds: 20
            periodSeconds: 20
            timeoutSeconds: 15
          resources:
            {{- toYaml .Values.direct.resources | nindent 12 }}
          volumeMounts:
            - {name: data, mountPath: /data, readOnly: true}
            # Checkpoints of stills, which must outlive the pod.
            - {name: data, mountPath: /scratch, subPath: scratch}
      volumes:
        - name: data
          {{- if .Values.persistence.enabled }}
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default (printf "%s-data" .Release.Name) | quote }}
          {{- else }}
          emptyDir: {}
          {{- end }}
        - name: tmp
          emptyDir: {}
        - name: service-account
          projected:
            sources:
              - serviceAccountToken: {path: token}
              - configMap: {name: kube-root-ca.crt}
              - downwardAPI:
                  items: [{path: namespace, fieldRef: {fieldPath: metadata.namespace}}]
