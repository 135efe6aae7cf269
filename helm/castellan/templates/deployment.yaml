apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "castellan.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "castellan.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "castellan.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "castellan.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations: {{- merge (dict) .Values.podAnnotations (dict "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes" "tmp") | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ include "castellan.name" . }}
      enableServiceLinks: false
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- with include "castellan.pullSecrets" . }}
      imagePullSecrets:
        {{- range splitList "," . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $field := list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with index $.Values $field }}
      {{ $field }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      containers:
        - name: operator
          image: {{ printf "%s/operator:%s" .Values.image.registry (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          env:
            - {name: CASTELLAN_NAME, value: {{ include "castellan.name" . | quote }}}
            - {name: CASTELLAN_NAMESPACE, value: {{ quote .Release.Namespace }}}
            - {name: CASTELLAN_WATCH_NAMESPACES, value: {{ join "," .Values.watchNamespaces | quote }}}
            - {name: CASTELLAN_IMAGE_REGISTRY, value: {{ quote .Values.image.registry }}}
            - {name: CASTELLAN_PULL_SECRETS, value: {{ include "castellan.pullSecrets" . | quote }}}
            - {name: CASTELLAN_LOG_FORMAT, value: {{ .Values.logging.format }}}
            {{- /* --reuse-values keeps an older chart's defaults, which lack it. */}}
            {{- if hasKey .Values "dnsCacheSeconds" }}
            - {name: CASTELLAN_DNS_CACHE_SECONDS, value: {{ int .Values.dnsCacheSeconds | quote }}}
            {{- end }}
            {{- with .Values.oauthTokenUrls }}
            - {name: CASTELLAN_OAUTH_TOKEN_URLS, value: {{ join "," . | quote }}}
            {{- end }}
            {{- if .Values.metricsAllowFrom }}
            - {name: CASTELLAN_METRICS_RESTRICTED, value: "true"}
            {{- end }}
            {{- with .Values.javaOptions }}
            {{- /* The JVM refuses two collectors, and the image names one. */}}
            {{- $other := regexMatch "-XX:[+]Use(G1|Parallel|Z|Shenandoah)GC" . }}
            - {name: _JAVA_OPTIONS, value: {{ print (ternary "-XX:-UseSerialGC " "" $other) . | quote }}}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 1
            failureThreshold: 180
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
