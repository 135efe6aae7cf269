---
apiVersion: "v1"
kind: "ConfigMap"
metadata:
  labels:
    app.kubernetes.io/instance: "main"
    app.kubernetes.io/managed-by: "castellan"
    app.kubernetes.io/name: "kafka"
    castellan.dev/cluster: "main"
    castellan.dev/pool: "controllers"
  name: "main-controllers"
  namespace: "kafka"
  ownerReferences:
  - apiVersion: "castellan.dev/v1"
    kind: "KafkaCluster"
    controller: true
    name: "main"
    uid: "the-uid"
data:
  admin.properties: |
    security.protocol=SSL
    ssl.keystore.location=/etc/castellan-tls/admin.pem
    ssl.keystore.type=PEM
    ssl.truststore.location=/etc/castellan-tls/ca.crt
    ssl.truststore.type=PEM
  launcher.properties: |
    cluster.id=q1Sh-9_ISia_zwGINzRvyQ
    founder=0
    metadata.version=4.3
    needs.rack=false
    revision=bd5ef74008b05fdd
  log4j2.properties: |
    appender.out.layout.pattern=%d{ISO8601} %-5p %m (%c)%n
    appender.out.layout.type=PatternLayout
    appender.out.name=out
    appender.out.type=Console
    logger.l0.level=WARN
    logger.l0.name=kafka.network.RequestChannel$
    logger.l1.level=WARN
    logger.l1.name=kafka.request.logger
    logger.l2.level=DEBUG
    logger.l2.name=kafka.server
    logger.l3.level=WARN
    logger.l3.name=org.apache.kafka.common.config.AbstractConfig
    logger.l4.level=WARN
    logger.l4.name=org.apache.kafka.controller.AclControlManager
    logger.l5.level=ERROR
    logger.l5.name=org.apache.kafka.server.DefaultAutoTopicCreationManager
    logger.l6.level=WARN
    logger.l6.name=state.change.logger
    monitorInterval=2
    rootLogger.appenderRef.out.ref=out
    rootLogger.level=WARN
  node.main-controllers-0.properties: |
    listeners=those of main-controllers-0
    node.id=0
  node.main-controllers-1.properties: |
    listeners=those of main-controllers-1
    node.id=1
  node.main-controllers-2.properties: |
    listeners=those of main-controllers-2
    node.id=2
  server.properties: |
    auto.create.topics.enable=false
    controller.listener.names=CONTROLLER
    controller.quorum.bootstrap.servers=main-controllers-0.main-headless.kafka.svc:9090,main-controllers-1.main-headless.kafka.svc:9090,main-controllers-2.main-headless.kafka.svc:9090,main-headless.kafka.svc:9090
    default.replication.factor=2
    log.cleaner.dedupe.buffer.size=50331648
    log.dirs=/var/lib/kafka/data
    min.insync.replicas=1
    num.partitions=3
    offsets.topic.replication.factor=2
    process.roles=controller
    share.coordinator.state.topic.min.isr=1
    share.coordinator.state.topic.replication.factor=2
    socket.connection.setup.timeout.max.ms=8000
    socket.connection.setup.timeout.ms=2000
    transaction.state.log.min.isr=1
    transaction.state.log.replication.factor=2
  tools.properties: |
    brokers=main-bootstrap.kafka.svc:9091
    cluster=main
    controllers=main-controllers-0.main-headless.kafka.svc:9090,main-controllers-1.main-headless.kafka.svc:9090,main-controllers-2.main-headless.kafka.svc:9090
---
apiVersion: "apps/v1"
kind: "StatefulSet"
metadata:
  labels:
    app.kubernetes.io/instance: "main"
    app.kubernetes.io/managed-by: "castellan"
    app.kubernetes.io/name: "kafka"
    castellan.dev/cluster: "main"
    castellan.dev/pool: "controllers"
  name: "main-controllers"
  namespace: "kafka"
  ownerReferences:
  - apiVersion: "castellan.dev/v1"
    kind: "KafkaCluster"
    controller: true
    name: "main"
    uid: "the-uid"
spec:
  persistentVolumeClaimRetentionPolicy:
    whenDeleted: "Retain"
    whenScaled: "Retain"
  podManagementPolicy: "Parallel"
  replicas: 3
  selector:
    matchLabels:
      castellan.dev/cluster: "main"
      castellan.dev/pool: "controllers"
  serviceName: "main-headless"
  template:
    metadata:
      annotations:
        linkerd.io/inject: "disabled"
        kubectl.kubernetes.io/default-container: "kafka"
        cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: "tmp"
        castellan.dev/cluster-id: "q1Sh-9_ISia_zwGINzRvyQ"
        castellan.dev/jvm-flags: |
          +AlwaysActAsServerClassMachine
          +ExitOnOutOfMemoryError
          Tier4InvocationThreshold=50000
          Tier4MinInvocationThreshold=6000
          Tier4CompileThreshold=150000
          Tier4BackEdgeThreshold=400000
          MaxRAMPercentage=50
          ErgoHeapSizeLimit=6442450944
        castellan.dev/kafka-version: "4.3.2"
        castellan.dev/spread-key: "example.com/rack"
      labels:
        sidecar.istio.io/inject: "false"
        istio.io/dataplane-mode: "none"
        app.kubernetes.io/instance: "main"
        app.kubernetes.io/managed-by: "castellan"
        app.kubernetes.io/name: "kafka"
        castellan.dev/cluster: "main"
        castellan.dev/controller: "true"
        castellan.dev/pool: "controllers"
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  castellan.dev/cluster: "main"
                  castellan.dev/controller: "true"
              topologyKey: "kubernetes.io/hostname"
            weight: 100
      automountServiceAccountToken: false
      containers:
      - env:
        - name: "CASTELLAN_POD"
          valueFrom:
            fieldRef:
              fieldPath: "metadata.name"
        - name: "CASTELLAN_SETTINGS_REVISION"
          value: "bd5ef74008b05fdd"
        - name: "_JAVA_OPTIONS"
          value: "-XX:Flags=/etc/castellan-pod/jvm-flags"
        image: "example.test/castellan/broker:0.1.0-kafka-4.3.2"
        livenessProbe:
          failureThreshold: 12
          httpGet:
            path: "/live"
            port: 9088
          periodSeconds: 10
          timeoutSeconds: 5
        name: "kafka"
        ports:
        - containerPort: 9088
          name: "health"
        - containerPort: 9089
          name: "guard"
        - containerPort: 9404
          name: "metrics"
        - containerPort: 9090
          name: "controller"
        readinessProbe:
          failureThreshold: 5
          httpGet:
            path: "/ready"
            port: 9088
          periodSeconds: 1
          timeoutSeconds: 5
        resources:
          limits:
            memory: "768Mi"
          requests:
            cpu: "250m"
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - "ALL"
          readOnlyRootFilesystem: true
        terminationMessagePolicy: "FallbackToLogsOnError"
        volumeMounts:
        - mountPath: "/var/lib/kafka"
          name: "data"
        - mountPath: "/tmp"
          name: "tmp"
        - mountPath: "/etc/castellan"
          name: "settings"
        - mountPath: "/etc/castellan-pod"
          name: "pod"
      enableServiceLinks: false
      schedulingGates:
      - name: "castellan.dev/spread"
      securityContext:
        fsGroup: 1000
        fsGroupChangePolicy: "OnRootMismatch"
        runAsGroup: 1000
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: "RuntimeDefault"
      terminationGracePeriodSeconds: 120
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            castellan.dev/cluster: "main"
            castellan.dev/controller: "true"
        maxSkew: 1
        nodeTaintsPolicy: "Honor"
        topologyKey: "example.com/rack"
        whenUnsatisfiable: "DoNotSchedule"
      volumes:
      - emptyDir: {}
        name: "data"
      - emptyDir: {}
        name: "tmp"
      - configMap:
          name: "main-controllers"
        name: "settings"
      - downwardAPI:
          items:
          - fieldRef:
              fieldPath: "metadata.annotations['castellan.dev/rack']"
            path: "rack"
          - fieldRef:
              fieldPath: "metadata.annotations['castellan.dev/jvm-flags']"
            path: "jvm-flags"
        name: "pod"
  updateStrategy:
    type: "OnDelete"
---
apiVersion: "v1"
kind: "ConfigMap"
metadata:
  labels:
    app.kubernetes.io/instance: "main"
    app.kubernetes.io/managed-by: "castellan"
    app.kubernetes.io/name: "kafka"
    castellan.dev/cluster: "main"
    castellan.dev/pool: "brokers"
  name: "main-brokers"
  namespace: "kafka"
  ownerReferences:
  - apiVersion: "castellan.dev/v1"
    kind: "KafkaCluster"
    controller: true
    name: "main"
    uid: "the-uid"
data:
  admin.properties: |
    security.protocol=SSL
    ssl.keystore.location=/etc/castellan-tls/admin.pem
    ssl.keystore.type=PEM
    ssl.truststore.location=/etc/castellan-tls/ca.crt
    ssl.truststore.type=PEM
  launcher.properties: |
    cluster.id=q1Sh-9_ISia_zwGINzRvyQ
    founder=0
    metadata.version=4.3
    needs.rack=true
    revision=b805c558128595b7
  log4j2.properties: |
    appender.out.layout.pattern=%d{ISO8601} %-5p %m (%c)%n
    appender.out.layout.type=PatternLayout
    appender.out.name=out
    appender.out.type=Console
    logger.l0.level=WARN
    logger.l0.name=kafka.network.RequestChannel$
    logger.l1.level=WARN
    logger.l1.name=kafka.request.logger
    logger.l2.level=DEBUG
    logger.l2.name=kafka.server
    logger.l3.level=WARN
    logger.l3.name=org.apache.kafka.common.config.AbstractConfig
    logger.l4.level=WARN
    logger.l4.name=org.apache.kafka.controller.AclControlManager
    logger.l5.level=ERROR
    logger.l5.name=org.apache.kafka.server.DefaultAutoTopicCreationManager
    logger.l6.level=WARN
    logger.l6.name=state.change.logger
    monitorInterval=2
    rootLogger.appenderRef.out.ref=out
    rootLogger.level=WARN
  node.main-brokers-0.properties: |
    listeners=those of main-brokers-0
    node.id=1000
  node.main-brokers-1.properties: |
    listeners=those of main-brokers-1
    node.id=1001
  server.properties: |
    auto.create.topics.enable=false
    controller.listener.names=CONTROLLER
    controller.quorum.bootstrap.servers=main-controllers-0.main-headless.kafka.svc:9090,main-controllers-1.main-headless.kafka.svc:9090,main-controllers-2.main-headless.kafka.svc:9090,main-headless.kafka.svc:9090
    default.replication.factor=2
    log.cleaner.dedupe.buffer.size=134217728
    log.dirs=/var/lib/kafka/data
    min.insync.replicas=1
    num.partitions=3
    offsets.topic.replication.factor=2
    process.roles=broker
    share.coordinator.state.topic.min.isr=1
    share.coordinator.state.topic.replication.factor=2
    socket.connection.setup.timeout.max.ms=8000
    socket.connection.setup.timeout.ms=2000
    transaction.state.log.min.isr=1
    transaction.state.log.replication.factor=2
  tools.properties: |
    brokers=main-bootstrap.kafka.svc:9091
    cluster=main
    controllers=main-controllers-0.main-headless.kafka.svc:9090,main-controllers-1.main-headless.kafka.svc:9090,main-controllers-2.main-headless.kafka.svc:9090
---
apiVersion: "apps/v1"
kind: "StatefulSet"
metadata:
  labels:
    app.kubernetes.io/instance: "main"
    app.kubernetes.io/managed-by: "castellan"
    app.kubernetes.io/name: "kafka"
    castellan.dev/cluster: "main"
    castellan.dev/pool: "brokers"
  name: "main-brokers"
  namespace: "kafka"
  ownerReferences:
  - apiVersion: "castellan.dev/v1"
    kind: "KafkaCluster"
    controller: true
    name: "main"
    uid: "the-uid"
spec:
  persistentVolumeClaimRetentionPolicy:
    whenDeleted: "Retain"
    whenScaled: "Retain"
  podManagementPolicy: "Parallel"
  replicas: 2
  selector:
    matchLabels:
      castellan.dev/cluster: "main"
      castellan.dev/pool: "brokers"
  serviceName: "main-headless"
  template:
    metadata:
      annotations:
        linkerd.io/inject: "disabled"
        kubectl.kubernetes.io/default-container: "kafka"
        cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: "tmp"
        castellan.dev/cluster-id: "q1Sh-9_ISia_zwGINzRvyQ"
        castellan.dev/jvm-flags: |
          +AlwaysActAsServerClassMachine
          +ExitOnOutOfMemoryError
          Tier4InvocationThreshold=50000
          Tier4MinInvocationThreshold=6000
          Tier4CompileThreshold=150000
          Tier4BackEdgeThreshold=400000
          MaxRAMPercentage=50
          ErgoHeapSizeLimit=6442450944
        castellan.dev/kafka-version: "4.3.2"
        castellan.dev/rack-key: "example.com/rack"
        castellan.dev/spread-key: "example.com/rack"
      labels:
        sidecar.istio.io/inject: "false"
        istio.io/dataplane-mode: "none"
        team: "data"
        castellan.dev/pool: "brokers"
        app.kubernetes.io/instance: "main"
        app.kubernetes.io/managed-by: "castellan"
        app.kubernetes.io/name: "kafka"
        castellan.dev/broker: "true"
        castellan.dev/cluster: "main"
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: "example.com/rack"
                operator: "Exists"
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  castellan.dev/cluster: "main"
                  castellan.dev/broker: "true"
              topologyKey: "kubernetes.io/hostname"
            weight: 100
      automountServiceAccountToken: false
      containers:
      - env:
        - name: "CASTELLAN_POD"
          valueFrom:
            fieldRef:
              fieldPath: "metadata.name"
        - name: "CASTELLAN_SETTINGS_REVISION"
          value: "b805c558128595b7"
        - name: "JAVA_TOOL_OPTIONS"
          value: "-Xss512k"
        - name: "_JAVA_OPTIONS"
          value: "-XX:Flags=/etc/castellan-pod/jvm-flags"
        image: "example.test/castellan/broker:0.1.0-kafka-4.3.2"
        livenessProbe:
          failureThreshold: 12
          httpGet:
            path: "/live"
            port: 9088
          periodSeconds: 10
          timeoutSeconds: 5
        name: "kafka"
        ports:
        - containerPort: 9088
          name: "health"
        - containerPort: 9089
          name: "guard"
        - containerPort: 9404
          name: "metrics"
        - containerPort: 9092
          name: "plain"
        readinessProbe:
          failureThreshold: 5
          httpGet:
            path: "/ready"
            port: 9088
          periodSeconds: 1
          timeoutSeconds: 5
        resources:
          limits:
            memory: "64Gi"
          requests:
            cpu: "250m"
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - "ALL"
          readOnlyRootFilesystem: true
        terminationMessagePolicy: "FallbackToLogsOnError"
        volumeMounts:
        - mountPath: "/var/lib/kafka"
          name: "data"
        - mountPath: "/tmp"
          name: "tmp"
        - mountPath: "/etc/castellan"
          name: "settings"
        - mountPath: "/etc/castellan-pod"
          name: "pod"
      - image: "example/sidecar"
        name: "sidecar"
      enableServiceLinks: false
      schedulingGates:
      - name: "castellan.dev/spread"
      securityContext:
        fsGroup: 1000
        fsGroupChangePolicy: "OnRootMismatch"
        runAsGroup: 1000
        runAsNonRoot: true
        seccompProfile:
          type: "RuntimeDefault"
      terminationGracePeriodSeconds: 120
      tolerations:
      - key: "kafka"
        operator: "Exists"
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            castellan.dev/cluster: "main"
            castellan.dev/broker: "true"
        maxSkew: 1
        nodeTaintsPolicy: "Honor"
        topologyKey: "example.com/rack"
        whenUnsatisfiable: "DoNotSchedule"
      volumes:
      - emptyDir: {}
        name: "tmp"
      - configMap:
          name: "main-brokers"
        name: "settings"
      - downwardAPI:
          items:
          - fieldRef:
              fieldPath: "metadata.annotations['castellan.dev/rack']"
            path: "rack"
          - fieldRef:
              fieldPath: "metadata.annotations['castellan.dev/jvm-flags']"
            path: "jvm-flags"
        name: "pod"
  updateStrategy:
    type: "OnDelete"
  volumeClaimTemplates:
  - apiVersion: "v1"
    kind: "PersistentVolumeClaim"
    metadata:
      labels:
        app.kubernetes.io/managed-by: "castellan"
        castellan.dev/cluster: "main"
        castellan.dev/pool: "brokers"
      name: "data"
    spec:
      accessModes:
      - "ReadWriteOnce"
      resources:
        requests:
          storage: "1Ti"
      storageClassName: "fast"
---
apiVersion: "v1"
kind: "Service"
metadata:
  annotations:
    castellan.dev/facts: "{\"serial\":1,\"name\":\"main\",\"clusterId\":\"q1Sh-9_ISia_zwGINzRvyQ\"\
      ,\"founder\":0,\"version\":\"4.3.2\",\"metadataVersion\":\"4.3\",\"defaults\"\
      :{\"auto.create.topics.enable\":\"false\",\"default.replication.factor\":\"\
      2\",\"min.insync.replicas\":\"1\",\"offsets.topic.replication.factor\":\"2\"\
      ,\"share.coordinator.state.topic.min.isr\":\"1\",\"share.coordinator.state.topic.replication.factor\"\
      :\"2\",\"transaction.state.log.min.isr\":\"1\",\"transaction.state.log.replication.factor\"\
      :\"2\"},\"pools\":{\"brokers\":{\"firstNodeId\":1000,\"roles\":[\"broker\"],\"\
      ephemeral\":false,\"replicas\":2},\"controllers\":{\"firstNodeId\":0,\"roles\"\
      :[\"controller\"],\"ephemeral\":true,\"replicas\":3}},\"liveKeys\":[]}"
    castellan.dev/applied: |
      spec.config=06b80fe9800ec1f6
      spec.logging=08ea5b2109035f98
      spec.pools[brokers]=eb6cd4150aaa4f99
      spec.pools[controllers]=ce207424b1735cc3
      spec.rack=4b1e2c75805cba93
      spec.version=27f275c0a3edb528
  labels:
    app.kubernetes.io/instance: "main"
    app.kubernetes.io/managed-by: "castellan"
    app.kubernetes.io/name: "kafka"
    castellan.dev/cluster: "main"
  name: "main-headless"
  namespace: "kafka"
  ownerReferences:
  - apiVersion: "castellan.dev/v1"
    kind: "KafkaCluster"
    controller: true
    name: "main"
    uid: "the-uid"
spec:
  clusterIP: "None"
  ports:
  - name: "tcp-controller"
    port: 9090
  - name: "tcp-internal"
    port: 9091
  publishNotReadyAddresses: true
  selector:
    castellan.dev/cluster: "main"
