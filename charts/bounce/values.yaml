# The defaults fit a two-core laptop cluster. docs/deployment.md says how to size a larger one.

# The processor that the images were built for: amd64 or arm64. Pods run only on such nodes.
architecture: amd64
# Secrets that open a private registry, as [{name: my-registry}].
imagePullSecrets: []

# shared: every pod traces whatever is waiting. strict: the direct pod traces direct light and the
# workers indirect light, so a picture needs at least one worker.
roles: shared

# The speed of the network into the direct pod, in Mbit/s. Jobs are dealt so that their results fit it.
linkMbit: 1000

auth:
  # The token that opens the viewer and the API. Left empty, one is made at install and kept.
  token: ""
  # A Secret of your own, used instead. Under GitOps it keeps the rendered chart from changing.
  existingSecret: ""
  existingSecretKeys:
    token: token
    # What workers must prove. Name a second key, and they never see the token.
    workers: token

# The one pod that pools samples and serves the picture. Keep it off spot nodes.
direct:
  image:
    repository: bounce-direct
    tag: "" # The chart's appVersion when empty.
    pullPolicy: IfNotPresent
  # Render threads. null follows the CPU limit or, without one, the node's core count.
  threads: null
  # The lower of this memory limit and the workers' decides how large a scene may be.
  resources:
    requests: {cpu: 250m, memory: 256Mi}
    limits: {cpu: 1, memory: 2Gi}
  podAnnotations:
    cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
    karpenter.sh/do-not-disrupt: "true"
  podLabels: {}
  priorityClassName: ""
  nodeSelector: {}
  nodeAffinity: {}
  tolerations: []
  topologySpreadConstraints: []

# The direct pod's second container: HTTP, the library, and the importer.
gateway:
  # Open streams. One more is refused.
  maxViewers: 256
  # One more is refused. A sleeping one costs almost nothing.
  maxWorkspaces: 256
  # A workspace that nobody watches for this long gives back its memory and its workers.
  sleepAfterSeconds: 120
  # Earlier files that are kept of each scene and map. Each takes its size on the volume.
  revisions: 10
  # Clients who may walk rooms at once. Others still get the stills.
  maxVisitors: 8
  # Megabytes of stills, past which new orders are refused. null is 60% of persistence.size.
  stillsMb: null
  # Megabytes in one uploaded file.
  maxUploadMb: 2048
  # Seconds for which a connection may rest between requests. Keep it above the load balancer's own
  # limit, or a request now and then meets a closing connection: 60 on AWS, 600 on Google Cloud.
  idleTimeoutSeconds: 620
  # An import runs under this memory limit, so raise it with the renderers'.
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 2Gi}

importer:
  # The limits in docs/scenes.md, in camel case: --max-triangles is {maxTriangles: 50000000}.
  limits: {}

# The workers. They keep nothing, so they suit spot nodes.
indirect:
  # The gateway scales to this at install and whenever it changes. Other upgrades, rollbacks and
  # GitOps syncs keep the count that is running, and so does null.
  replicas: 1
  # The most that the viewer and the API may ask for. kubectl is not bound by it.
  maxReplicas: 32
  # Minutes with nothing to render before the workers are scaled to zero. 0 is never.
  # They come back for new work. Parking needs the right to patch their Deployment.
  parkAfterMinutes: 0
  # How many workers a node drain may take at once: a number, or a share that is rounded up. Their
  # jobs are redone either way, so a budget trades slower drains for a steadier picture.
  disruptionBudget:
    enabled: false
    maxUnavailable: 25%
  image:
    repository: bounce-indirect
    tag: "" # The chart's appVersion when empty.
    pullPolicy: IfNotPresent
  # Render threads. null follows the CPU limit or, without one, the node's core count.
  threads: null
  # Every worker holds the whole scene, so a few large workers take less memory than many small.
  resources:
    requests: {cpu: 200m, memory: 256Mi}
    limits: {cpu: 1, memory: 1Gi}
  podAnnotations: {}
  podLabels: {}
  priorityClassName: ""
  nodeSelector: {}
  nodeAffinity: {}
  tolerations: []
  # A constraint with no labelSelector selects this Deployment's pods.
  topologySpreadConstraints:
    - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway}

# The data folder: scenes, views and edits.
persistence:
  # false loses them with the pod.
  enabled: true
  # A claim of your own, used instead. The chart never deletes it.
  existingClaim: ""
  # Empty is the cluster's default class.
  storageClass: ""
  size: 10Gi
  # false lets `helm uninstall` delete the scenes.
  keep: true

# The viewer and the API.
service:
  type: ClusterIP
  port: 80
  # For NodePort and LoadBalancer. null lets Kubernetes choose.
  nodePort: null
  annotations: {}

# Prometheus text, which needs no token. Its Service is always internal to the cluster.
metrics:
  annotations:
    prometheus.io/scrape: "true"
    prometheus.io/port: "9090"
  # For the Prometheus Operator, which must be installed.
  serviceMonitor:
    enabled: false
    interval: 30s
    # Those by which your Prometheus selects its ServiceMonitors.
    labels: {}

ingress:
  enabled: false
  className: ""
  host: ""
  # A Secret with the host's certificate. Without TLS the token travels in the clear.
  tlsSecretName: ""
  # The stream never ends and must not be buffered, and uploads are large. These say so to
  # ingress-nginx; docs/deployment.md lists what another controller must do.
  annotations:
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "3600"
    # A client's link holds its secret in the path, which the log would keep.
    nginx.ingress.kubernetes.io/enable-access-log: "false"

# The Gateway API's way in, beside or in place of the Ingress. The Gateway holds the certificate.
httpRoute:
  enabled: false
  # The Gateways to attach to, as [{name: public, namespace: gateways}].
  parentRefs: []
  # Empty is all of the Gateway's.
  hostnames: []
  annotations: {}

# Only this release's workers reach the direct process, and they reach nothing else but DNS.
networkPolicy:
  enabled: true
  # NetworkPolicy peers that may reach the viewer, and the metrics. Empty is anybody.
  httpFrom: []
  metricsFrom: []

# For every pod. Where the platform assigns ids, as OpenShift does, set the three to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
