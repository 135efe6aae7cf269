{{- /* Templates and not the crds folder, which Helm never upgrades. Each carries the annotation that survives an uninstall. */}}
{{- if .Values.crds.install }}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
---
{{ $.Files.Get $path }}
{{- end }}
{{- end }}
