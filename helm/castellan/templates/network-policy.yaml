{{- /* The kubelet's probes pass: no NetworkPolicy keeps a pod's own node out. */}}
{{- if .Values.metricsAllowFrom }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "castellan.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "castellan.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "castellan.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from: {{- toYaml .Values.metricsAllowFrom | nindent 8 }}
      ports: [{port: 8080, protocol: TCP}]
{{- end }}
