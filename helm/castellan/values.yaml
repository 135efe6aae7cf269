image:
  # Holds the images `operator`, `broker`, `backup` and `connect`. `e2e/images --registry` pushes them.
  registry: localhost/castellan
  # Of the operator image. Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent

# Names of pull Secrets. Broker pods use the same names, in their own namespace.
imagePullSecrets: []

# The namespaces to serve, which must exist. Empty: all. List tenants' namespaces too.
watchNamespaces: []

# One replica leads and the others stand by.
replicas: 1

# How long the cluster's DNS may serve a pod's old address. A roll waits that long after each restart.
dnsCacheSeconds: 30

# The OAuth token endpoints that the Secret of an external cluster may name, as whole URLs. Empty: none.
oauthTokenUrls: []

crds:
  # Upgrades update the CRDs, and nothing deletes them. Turn this off for a second operator in one Kubernetes.
  install: true

logging:
  # trace, debug, info, warn or error. A change needs no restart.
  level: info
  # plain or json.
  format: plain

# Who may read the operator's metrics, as NetworkPolicy peers.
# Empty: everyone, but they then name no topics or groups of a cluster with tenants.
metricsAllowFrom: []

monitoring:
  # PodMonitors for the operator and for every Kafka node. Needs the Prometheus Operator, as rules does.
  podMonitor: false
  # A PrometheusRule with the alerts.
  rules: false
  # A ConfigMap with the dashboard, labelled for Grafana's sidecar.
  dashboard: false
  # On all of these, for your Prometheus to select them by.
  labels: {}

resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 512Mi}

# Further JVM options for the operator. They win over the image's.
javaOptions: ""

# The user is the image's, 1000, or the one that OpenShift assigns.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
