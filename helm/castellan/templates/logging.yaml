apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "castellan.name" . }}-logging
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "castellan.labels" . | nindent 4 }}
data:
  level: {{ .Values.logging.level }}
