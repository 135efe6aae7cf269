# What kubectl castellan needs in order to look. Bind it in a namespace, or cluster-wide for -A.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "castellan.globalName" . }}.plugin
  labels: {{- include "castellan.labels" . | nindent 4 }}
rules:
  - apiGroups: [castellan.dev]
    resources: [kafkaclusters, kafkatopics, kafkarestores, kafkaconnects, kafkaconnectors]
    verbs: [get, list]
  - apiGroups: [castellan.dev]
    resources: [kafkaqueries]
    verbs: [create, get, delete]
  # For the released volumes in `status`. It takes effect only when bound cluster-wide.
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [list]
