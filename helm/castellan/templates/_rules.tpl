{{/*
Granted everywhere, even for chosen namespaces: a namespace that is being deleted loses its RoleBindings
before the operator has released its finalizers there, and volumes belong to no namespace.
*/}}
{{- define "castellan.clusterRules" -}}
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
{{- end }}

{{/*
Granted in each namespace that the operator serves. It deletes no Secret, budget or NetworkPolicy, but where
owner references are enforced, as on OpenShift, only those who may delete a restored object may give it an owner.
*/}}
{{- define "castellan.workloadRules" -}}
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
{{- end }}

{{/* Granted in the operator's own namespace. */}}
{{- define "castellan.ownRules" -}}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ include "castellan.name" . }}]
  verbs: [get, patch]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [{{ include "castellan.name" . }}-logging]
  verbs: [list, watch]
{{- end }}
