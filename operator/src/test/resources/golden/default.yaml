---
apiVersion: "v1"
kind: "ConfigMap"
metadata:
  labels:
    app.kubernetes.io/instance: "main"
    app.kubernetes.io/managed-by: "castellan"
    app.kubernetes.io/name: "kafka"
    castellan.dev/cluster: "main"
    castellan.dev/pool: "nodes"
  name: "main-nodes"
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
    metadata.version=4.4
    needs.rack=false
    revision=6f198f7e10a14a6c
  log4j2.properties: |
    appender.out.layout.pattern=%d{ISO8601} %-5p %m (%c)%n
    appender.out.layout.type=PatternLayout
    appender.out.name=out
    appender.out.type=Console
    logger.l0.level=WARN
    logger.l0.name=kafka.network.RequestChannel$
    logger.l1.level=WARN
    logger.l1.name=kafka.request.logger
    logger.l2.level=WARN
    logger.l2.name=org.apache.kafka.common.config.AbstractConfig
    logger.l3.level=WARN
    logger.l3.name=org.apache.kafka.controller.AclControlManager
    logger.l4.level=ERROR
    logger.l4.name=org.apache.kafka.server.DefaultAutoTopicCreationManager
    logger.l5.level=WARN
    logger.l5.name=state.change.logger
    monitorInterval=2
    rootLogger.appenderRef.out.ref=out
    rootLogger.level=INFO
  node.main-nodes-0.properties: |
    listeners=those of main-nodes-0
    node.id=0
  node.main-nodes-1.properties: |
    listeners=those of main-nodes-1
    node.id=1
  node.main-nodes-2.properties: |
    listeners=those of main-nodes-2
    node.id=2
  server.properties: |
    auto.create.topics.enable=false
    controller.listener.names=CONTROLLER
    controller.quorum.bootstrap.servers=main-nodes-0.main-headless.kafka.svc:9090,main-nodes-1.main-headless.kafka.svc:9090,main-nodes-2.main-headless.kafka.svc:9090,main-headless.kafka.svc:9090
    default.replication.factor=3
    log.cleaner.dedupe.buffer.size=134217728
    log.dirs=/var/lib/kafka/data
    min.insync.replicas=2
    offsets.topic.replication.factor=3
    process.roles=controller,broker
    share.coordinator.state.topic.min.isr=2
    share.coordinator.state.topic.replication.factor=3
    socket.connection.setup.timeout.max.ms=8000
    socket.connection.setup.timeout.ms=2000
    transaction.state.log.min.isr=2
    transaction.state.log.replication.factor=3
  tools.properties: |
    brokers=main-bootstrap.kafka.svc:9091
    cluster=main
    controllers=main-nodes-0.main-headless.kafka.svc:9090,main-nodes-1.main-headless.kafka.svc:9090,main-nodes-2.main-headless.kafka.svc:9090
---
apiVersion: "apps/v1"
kind: "StatefulSet"
metadata:
  labels:
    app.kubernetes.io/instance: "main"
    app.kubernetes.io/managed-by: "castellan"
    app.kubernetes.io/name: "kafka"
    castellan.dev/cluster: "main"
    castellan.dev/pool: "nodes"
  name: "main-nodes"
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
      castellan.dev/pool: "nodes"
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
          ErgoHeapSizeLimit=1073741824
          InitialRAMPercentage=0.1
        castellan.dev/kafka-version: "4.4.0"
      labels:
        sidecar.istio.io/inject: "false"
        istio.io/dataplane-mode: "none"
        app.kubernetes.io/instance: "main"
        app.kubernetes.io/managed-by: "castellan"
        app.kubernetes.io/name: "kafka"
        castellan.dev/broker: "true"
        castellan.dev/cluster: "main"
        castellan.dev/controller: "true"
        castellan.dev/pool: "nodes"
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
          value: "6f198f7e10a14a6c"
        - name: "_JAVA_OPTIONS"
          value: "-XX:Flags=/etc/castellan-pod/jvm-flags"
        image: "example.test/castellan/broker:0.1.0-kafka-4.4.0"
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
          requests:
            cpu: "250m"
            memory: "1Gi"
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
        topologyKey: "topology.kubernetes.io/zone"
        whenUnsatisfiable: "ScheduleAnyway"
      volumes:
      - emptyDir: {}
        name: "tmp"
      - configMap:
          name: "main-nodes"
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
        castellan.dev/pool: "nodes"
      name: "data"
    spec:
      accessModes:
      - "ReadWriteOnce"
      resources:
        requests:
          storage: "10Gi"
---
apiVersion: "v1"
kind: "Service"
metadata:
  annotations:
    castellan.dev/facts: "{\"serial\":1,\"name\":\"main\",\"clusterId\":\"q1Sh-9_ISia_zwGINzRvyQ\"\
      ,\"founder\":0,\"version\":\"4.4.0\",\"metadataVersion\":\"4.4\",\"defaults\"\
      :{\"auto.create.topics.enable\":\"false\",\"default.replication.factor\":\"\
      3\",\"min.insync.replicas\":\"2\",\"offsets.topic.replication.factor\":\"3\"\
      ,\"share.coordinator.state.topic.min.isr\":\"2\",\"share.coordinator.state.topic.replication.factor\"\
      :\"3\",\"transaction.state.log.min.isr\":\"2\",\"transaction.state.log.replication.factor\"\
      :\"3\"},\"pools\":{\"nodes\":{\"firstNodeId\":0,\"roles\":[\"controller\",\"\
      broker\"],\"ephemeral\":false,\"replicas\":3}},\"liveKeys\":[]}"
    castellan.dev/applied: |
      spec.pools[nodes]=bcd9e1c71dac76b3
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
