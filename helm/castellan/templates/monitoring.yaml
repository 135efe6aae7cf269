{{- $name := include "castellan.name" . }}
{{- $monitoring := .Values.monitoring }}
{{- $labels := merge (include "castellan.labels" . | fromYaml) $monitoring.labels }}
{{- if $monitoring.podMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "castellan.selector" . | nindent 6 }}
  podMetricsEndpoints:
    # The namespace label of the operator's metrics is the KafkaCluster's, not the operator's own.
    - {port: http, honorLabels: true}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}-nodes
  namespace: {{ quote .Release.Namespace }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  namespaceSelector: {{ if .Values.watchNamespaces }}{matchNames: {{ toJson .Values.watchNamespaces }}}{{ else }}{any: true}{{ end }}
  selector:
    matchLabels: {app.kubernetes.io/managed-by: castellan, app.kubernetes.io/name: kafka}
  podMetricsEndpoints:
    - port: metrics
      relabelings:
        - {sourceLabels: [__meta_kubernetes_pod_label_castellan_dev_cluster], targetLabel: cluster}
        - {replacement: node, targetLabel: castellan_role}
{{- end }}
{{- if $monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- toYaml $labels | nindent 4 }}
spec: {{- .Files.Get "files/monitoring/rules.yaml" | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  namespace: {{ quote .Release.Namespace }}
  labels: {{- merge (dict "grafana_dashboard" "1") $labels | toYaml | nindent 4 }}
data:
  castellan.json: {{ .Files.Get "files/monitoring/dashboard.json" | fromJson | toJson | quote }}
{{- end }}
