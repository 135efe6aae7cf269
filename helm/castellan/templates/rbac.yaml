apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "castellan.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "castellan.labels" . | nindent 4 }}
{{- $global := include "castellan.globalName" . }}
{{- include "castellan.grant" (dict "root" . "name" $global "namespace" "" "rules" "castellan.clusterRules") }}
{{- include "castellan.grant" (dict "root" . "name" (include "castellan.name" .) "namespace" .Release.Namespace "rules" "castellan.ownRules") }}
{{- range .Values.watchNamespaces | default (list "") }}
{{- include "castellan.grant" (dict "root" $ "name" (printf "%s.workloads" $global) "namespace" . "rules" "castellan.workloadRules") }}
{{- end }}
