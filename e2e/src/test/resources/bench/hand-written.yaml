# Kafka as one would run it without an operator: a static quorum, no TLS, and the heap, log level and DNS settings of Castellan's pods.
apiVersion: v1
kind: ConfigMap
metadata: {name: "@NAME@"}
data:
  server.properties: |
    process.roles=broker,controller
    controller.quorum.voters=@VOTERS@
    controller.listener.names=CONTROLLER
    inter.broker.listener.name=INTERNAL
    listeners=CONTROLLER://:9090,INTERNAL://:9091,PLAIN://:9092
    listener.security.protocol.map=CONTROLLER:PLAINTEXT,INTERNAL:PLAINTEXT,PLAIN:PLAINTEXT
    log.dirs=/data/logs
  log4j2.properties: |
    appender.out.type=Console
    appender.out.name=out
    rootLogger.level=INFO
    rootLogger.appenderRef.out.ref=out
    logger.states.name=state.change.logger
    logger.states.level=WARN
  dns.security: |
    networkaddress.cache.ttl=3
    networkaddress.cache.negative.ttl=0
  start.sh: |
    set -e
    host=$HOSTNAME.@NAME@.@NAMESPACE@.svc
    cat /settings/server.properties - >/tmp/server.properties <<END
    node.id=${HOSTNAME##*-}
    advertised.listeners=INTERNAL://$host:9091,PLAIN://$host:9092
    END
    kafka-storage.sh format --ignore-formatted --config /tmp/server.properties --cluster-id bWVhc3VyZWQtYnktaGFuZA
    echo "@SETTINGS@" >>/tmp/server.properties
    exec java @JVM@ -Djava.security.properties=/settings/dns.security \
      -Dlog4j2.configurationFile=/settings/log4j2.properties -cp '/opt/kafka/classpath/*:/opt/kafka/libs/*' \
      kafka.Kafka /tmp/server.properties
---
apiVersion: v1
kind: Service
metadata: {name: "@NAME@"}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: "@NAME@"}
  ports: [{name: plain, port: 9092}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: "@NAME@"}
spec:
  serviceName: "@NAME@"
  replicas: @NODES@
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: "@NAME@"}
  template:
    metadata:
      labels: {app: "@NAME@"}
    spec:
      securityContext: {runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: kafka
          image: "@IMAGE@"
          command: [sh, /settings/start.sh]
          # Kafka opens this port once the broker is registered and unfenced.
          readinessProbe: {tcpSocket: {port: 9092}, periodSeconds: 1}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: settings, mountPath: /settings}
      volumes:
        - {name: settings, configMap: {name: "@NAME@"}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 1Gi}}
