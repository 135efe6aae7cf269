{{- $name := printf "%s-connect" (include "castellan.name" .) }}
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
  namespaceSelector: {{ if .Values.watchNamespaces }}{matchNames: {{ toJson .Values.watchNamespaces }}}{{ else }}{any: true}{{ end }}
  selector:
    matchLabels: {app.kubernetes.io/managed-by: castellan, app.kubernetes.io/name: connect}
  podMetricsEndpoints:
    - port: metrics
      relabelings:
        - {sourceLabels: [__meta_kubernetes_pod_label_castellan_dev_connect], targetLabel: connect}
        - {replacement: connect, targetLabel: castellan_role}
{{- end }}
{{- if $monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- toYaml $labels | nindent 4 }}
spec: {{- .Files.Get "files/monitoring/connect-rules.yaml" | nindent 2 }}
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
  castellan-connect.json: {{ .Files.Get "files/monitoring/connect-dashboard.json" | fromJson | toJson | quote }}
{{- end }}
