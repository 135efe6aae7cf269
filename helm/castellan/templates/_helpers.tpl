{{- define "castellan.name" -}}
{{- if contains "castellan" .Release.Name }}{{ .Release.Name }}{{ else }}{{ .Release.Name }}-castellan{{ end -}}
{{- end }}

{{/* For cluster-scoped objects, which releases of one name in two namespaces must not share. */}}
{{- define "castellan.globalName" -}}
{{ include "castellan.name" . }}.{{ .Release.Namespace }}
{{- end }}

{{- define "castellan.selector" -}}
app.kubernetes.io/name: castellan
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "castellan.labels" -}}
{{ include "castellan.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* The pull Secrets' names, whether they are given as names or as {name: ...}. */}}
{{- define "castellan.pullSecrets" -}}
{{- range $i, $secret := .Values.imagePullSecrets }}{{ if $i }},{{ end }}{{ if kindIs "map" $secret }}{{ $secret.name }}{{ else }}{{ $secret }}{{ end }}{{ end -}}
{{- end }}

{{/* A Role, or a ClusterRole when there is no namespace, and its binding to the operator. */}}
{{- define "castellan.grant" }}
{{- $kind := ternary "Role" "ClusterRole" (not (empty .namespace)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ .name }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "castellan.labels" .root | nindent 4 }}
rules: {{- include .rules .root | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ .name }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "castellan.labels" .root | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ .name }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "castellan.name" .root }}, namespace: {{ quote .root.Release.Namespace }}}
{{- end }}
