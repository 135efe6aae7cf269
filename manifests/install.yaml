# Rendered from the Helm chart by manifests/render. It holds the operator and its namespace; apply crds.yaml first.
apiVersion: v1
kind: Namespace
metadata:
  name: castellan
---
# Source: castellan/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: castellan
  namespace: "castellan"
  labels:
    app.kubernetes.io/name: castellan
    app.kubernetes.io/instance: "castellan"
    app.kubernetes.io/version: "0.2.0"
---
# Source: castellan/templates/logging.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: castellan-logging
  namespace: "castellan"
  labels:
    app.kubernetes.io/name: castellan
    app.kubernetes.io/instance: "castellan"
    app.kubernetes.io/version: "0.2.0"
data:
  level: info

---
# Source: castellan/templates/plugin-role.yaml
# What kubectl castellan needs in order to look. Bind it in a namespace, or cluster-wide for -A.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: castellan.castellan.plugin
  labels:
    app.kubernetes.io/name: castellan
    app.kubernetes.io/instance: "castellan"
    app.kubernetes.io/version: "0.2.0"
rules:
  - apiGroups: [castellan.dev]
    resources: [kafkaclusters, kafkatopics, kafkausers, kafkarestores, kafkaconnects, kafkaconnectors]
    verbs: [get, list]
  - apiGroups: [castellan.dev]
    resources: [kafkaqueries]
    verbs: [create, get, delete]
  # For the released volumes in `status`. It takes effect only when bound cluster-wide.
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [list]
---
# Source: castellan/templates/plugin-role.yaml
# What kubectl castellan report reads besides. It includes the logs of every pod where it is bound.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: castellan.castellan.report
  labels:
    app.kubernetes.io/name: castellan
    app.kubernetes.io/instance: "castellan"
    app.kubernetes.io/version: "0.2.0"
rules:
  - apiGroups: [""]
    resources: [events, persistentvolumeclaims, pods, services]
    verbs: [list]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [list]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [list]

---
# Source: castellan/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: castellan.castellan
  labels:
    app.kubernetes.io/name: castellan
    app.kubernetes.io/instance: "castellan"
    app.kubernetes.io/version: "0.2.0"
rules:
  - apiGroups: [castellan.dev]
    resources: [kafkaclusters, kafkatopics, kafkausers]
    verbs: [get, list, watch, patch]
  - apiGroups: [castellan.dev]
    resources: [kafkaclusters/status, kafkatopics/status, kafkausers/status]
    verbs: [patch]
  - apiGroups: [castellan.dev]
    resources: [kafkaconnects, kafkaconnectors]
    verbs: [get, list, watch, patch]
  - apiGroups: [castellan.dev]
    resources: [kafkaconnects/status, kafkaconnectors/status]
    verbs: [patch]
  - apiGroups: [castellan.dev]
    resources: [kafkarestores]
    verbs: [get, list, watch, patch]
  - apiGroups: [castellan.dev]
    resources: [kafkarestores/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [namespaces, nodes]
    verbs: [get]
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get, list, patch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [kafkaclusters.castellan.dev, kafkatopics.castellan.dev]
    verbs: [get]
---
# Source: castellan/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: castellan.castellan.workloads
  labels:
    app.kubernetes.io/name: castellan
    app.kubernetes.io/instance: "castellan"
    app.kubernetes.io/version: "0.2.0"
rules:
  - apiGroups: [castellan.dev]
    resources: [kafkaqueries]
    verbs: [get, list, watch, delete]
  - apiGroups: [castellan.dev]
    resources: [kafkaqueries/status]
    verbs: [patch]
  - apiGroups: [castellan.dev]
    resources: [kafkatopics, kafkausers]
    verbs: [create, delete]
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, create, delete]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [services]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [""]
    resources: [limitranges]
    verbs: [list]
  - apiGroups: [""]
    resources: [events]
    verbs: [list, create, patch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, create, patch, delete]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [tlsroutes]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [route.openshift.io]
    resources: [routes]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [route.openshift.io]
    resources: [routes/custom-host]
    verbs: [create, update]
---
# Source: castellan/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: castellan.castellan
  labels:
    app.kubernetes.io/name: castellan
    app.kubernetes.io/instance: "castellan"
    app.kubernetes.io/version: "0.2.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: castellan.castellan}
subjects:
  - {kind: ServiceAccount, name: castellan, namespace: "castellan"}
---
# Source: castellan/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: castellan.castellan.workloads
  labels:
    app.kubernetes.io/name: castellan
    app.kubernetes.io/instance: "castellan"
    app.kubernetes.io/version: "0.2.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: castellan.castellan.workloads}
subjects:
  - {kind: ServiceAccount, name: castellan, namespace: "castellan"}

---
# Source: castellan/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: castellan
  namespace: "castellan"
  labels:
    app.kubernetes.io/name: castellan
    app.kubernetes.io/instance: "castellan"
    app.kubernetes.io/version: "0.2.0"
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [castellan]
    verbs: [get, patch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [castellan-logging]
    verbs: [list, watch]
---
# Source: castellan/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: castellan
  namespace: "castellan"
  labels:
    app.kubernetes.io/name: castellan
    app.kubernetes.io/instance: "castellan"
    app.kubernetes.io/version: "0.2.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: castellan}
subjects:
  - {kind: ServiceAccount, name: castellan, namespace: "castellan"}
---
# Source: castellan/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: castellan
  namespace: "castellan"
  labels:
    app.kubernetes.io/name: castellan
    app.kubernetes.io/instance: "castellan"
    app.kubernetes.io/version: "0.2.0"
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: castellan
      app.kubernetes.io/instance: "castellan"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: castellan
        app.kubernetes.io/name: castellan
        app.kubernetes.io/version: 0.2.0
      annotations:
        cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: tmp
    spec:
      serviceAccountName: castellan
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: operator
          image: "localhost/castellan/operator:0.2.0"
          imagePullPolicy: IfNotPresent
          env:
            - {name: CASTELLAN_NAME, value: "castellan"}
            - {name: CASTELLAN_NAMESPACE, value: "castellan"}
            - {name: CASTELLAN_WATCH_NAMESPACES, value: ""}
            - {name: CASTELLAN_IMAGE_REGISTRY, value: "localhost/castellan"}
            - {name: CASTELLAN_PULL_SECRETS, value: ""}
            - {name: CASTELLAN_LOG_FORMAT, value: plain}
            - {name: CASTELLAN_DNS_CACHE_SECONDS, value: "30"}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 1
            failureThreshold: 180
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 100m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
