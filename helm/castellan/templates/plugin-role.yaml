# What kubectl castellan needs in order to look. Bind it in a namespace, or cluster-wide for -A.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "castellan.globalName" . }}.plugin
  labels: {{- include "castellan.labels" . | nindent 4 }}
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
# What kubectl castellan report reads besides. It includes the logs of every pod where it is bound.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "castellan.globalName" . }}.report
  labels: {{- include "castellan.labels" . | nindent 4 }}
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
