# The API server's answers for ReportTest, by the last part of the path.
version: {gitVersion: v1.34.3}
kafkaclusters:
  apiVersion: castellan.dev/v1
  kind: KafkaClusterList
  items:
    - metadata:
        name: main
        namespace: kafka
        annotations:
          castellan.dev/paused: "true"
          kubectl.kubernetes.io/last-applied-configuration: '{"spec":{"config":{"odd":"PLANTED-applied"}}}'
          example.com/note: PLANTED-annotation
        managedFields: [{manager: PLANTED-manager}]
      spec:
        config:
          log.retention.hours: 72
          listener.name.apps.plain.sasl.jaas.config: com.example.PlainLoginModule required user_ann="PLANTED-jaas";
          ssl.key.password: PLANTED-key-password
          some.plugin.licence: PLANTED-licence
          sasl.oauthbearer.jwks.endpoint.url: https://ann:PLANTED-known-url@id.example/keys
        backup: {destination: "s3://bucket", endpoint: "https://ann:PLANTED/url@s3.example"}
        listeners: [{name: outside, serviceAnnotations: {dns.example/credential: PLANTED-service}}]
        pools:
          - name: nodes
            podTemplate:
              metadata: {annotations: {agent.example/config: PLANTED-pod-annotation}}
              spec:
                containers:
                  - name: sidecar
                    command: [sh, -c, login PLANTED-command]
                    args: [--with, PLANTED-argument]
                    env: [{name: ODD, value: PLANTED-variable}]
                    readinessProbe: {httpGet: {httpHeaders: [{name: X-Login, value: PLANTED-header}]}}
                volumes: [{name: keys, csi: {volumeAttributes: {login: PLANTED-volume}}}]
      status:
        version: 4.4.0
        conditions: [{type: Ready, message: The plugin rejects PLANTED-licence.}]
kafkaconnects:
  apiVersion: castellan.dev/v1
  kind: KafkaConnectList
  items:
    - metadata: {name: cdc, namespace: kafka}
      spec:
        plugins: [{name: db, url: "https://files.example/db.zip?X-Amz-Signature=PLANTED-signature"}]
      status:
        conditions:
          - type: Ready
            message: Pod cdc-connect-0 exited with code 1. Bad row PLANTED-last-words. See `kubectl logs --previous cdc-connect-0 -c connect`.
kafkaconnectors:
  apiVersion: castellan.dev/v1
  kind: KafkaConnectorList
  items:
    - metadata: {name: sink, namespace: kafka}
      spec:
        config:
          topics: orders
          batch.size: 500
          connection.url: jdbc:oracle:thin:ann/PLANTED-oracle@db:1521
          connection.password: PLANTED-db-password
          pin: 987654
        configFrom: [{key: other.password, secret: db, secretKey: password}]
      status:
        conditions:
          - type: Ready
            message: "Task 0 failed: ConnectException: Bad PLANTED-trace. Caused by: DataException: PLANTED-root."
        tasks: [{id: 0, state: FAILED, cause: "DataException: cannot parse PLANTED-cause."}]
        configErrors: [{field: "spec.config[connection.url]", message: "No driver for jdbc:oracle:thin:ann/PLANTED-oracle@db:1521"}]
pods:
  apiVersion: v1
  kind: PodList
  items:
    - metadata: {name: main-nodes-0, namespace: kafka}
      spec:
        containers:
          - {name: kafka, image: "broker:0.2.0", env: [{name: VAULT_TOKEN, value: PLANTED-injected}]}
          - {name: sidecar, image: agent, args: [PLANTED-argument]}
          - {name: backup, image: agent}
      status:
        containerStatuses:
          - {name: kafka, state: {running: {}}, lastState: {terminated: {exitCode: 1, message: PLANTED-termination}}}
          - {name: sidecar, state: {running: {}}}
          - {name: backup, state: {running: {}}}
    - metadata: {name: cdc-connect-0, namespace: kafka}
      status: {containerStatuses: [{name: connect, state: {running: {}}}]}
operator:
  apiVersion: v1
  kind: PodList
  items:
    - metadata: {name: castellan-1, namespace: castellan}
      spec: {containers: [{name: operator, image: "operator:0.2.0", env: [{name: _JAVA_OPTIONS, value: -Dx=PLANTED-option}]}]}
      status: {containerStatuses: [{name: operator, state: {running: {}}}]}
events:
  apiVersion: v1
  kind: EventList
  items:
    - metadata: {name: a, namespace: kafka}
      involvedObject: {apiVersion: castellan.dev/v1, kind: KafkaConnector, name: sink, namespace: kafka}
      reason: Restarted
      message: "Tasks 0, 1 failed: DataException: PLANTED-event."
    - metadata: {name: b, namespace: kafka}
      involvedObject: {apiVersion: v1, kind: Pod, name: main-nodes-0, namespace: kafka}
      message: Back-off restarting failed container
    - metadata: {name: c, namespace: kafka}
      involvedObject: {apiVersion: v1, kind: Pod, name: someone-elses, namespace: kafka}
      message: PLANTED-other-application
persistentvolumes:
  apiVersion: v1
  kind: PersistentVolumeList
  items:
    - metadata: {name: share}
      spec: {mountOptions: [username=ann, password=PLANTED-mount]}
sidecar.log: PLANTED-sidecar
backup.log: PLANTED-sidecar-with-our-name
kafka.log: |
  the rest of PLANTED-audited-record (com.example.Audit)
  2030-01-01T12:00:00,000 INFO  [BrokerServer id=0] Transition from STARTING to STARTED (kafka.server.BrokerServer)
  2030-01-01T12:00:00,001 INFO  KafkaConfig values:
  	num.io.threads = 8
  	other.plugin.password = PLANTED with spaces
  	sasl.jaas.config = PLANTED-dump
   (kafka.server.KafkaConfig)
  2030-01-01T12:00:00,002 WARN  Cannot parse com.example.PlainLoginModule required
    user_bob="PLANTED-jaas-line"; (kafka.network.SocketServer)
  2030-01-01T12:00:00,003 WARN  Cannot read -----BEGIN PRIVATE KEY-----
  PLANTEDkey
  -----END PRIVATE KEY----- (org.apache.kafka.common.security.ssl.SslFactory)
  2030-01-01T12:00:00,004 WARN  Refused Authorization: Bearer PLANTED-bearer and eyJPLANTED.eyJzdWIi.c2ln (kafka.network.Processor)
  2030-01-01T12:00:00,005 WARN  Login with PLANTED-injected and PLANTED-variable failed (kafka.network.Processor)
  2030-01-01T12:00:00,006 WARN  Not a key: MIIEvQIBADANBgkqhkiG9w0BAQEFAASCPLANTEDwggSjAgEAAoIBAQC7 (kafka.network.Processor)
  2030-01-01T12:00:00,007 DEBUG Handling PLANTED-verbose (kafka.server.KafkaApis)
  2030-01-01T12:00:00,008 INFO  Completed request: {"authBytes":"PLANTED-request"} (kafka.request.logger)
  2030-01-01T12:00:00,009 INFO  Audited PLANTED-by-a-plugin (com.example.Audit)
kafka.previous.log: |
  2030-01-01T11:00:00,000 ERROR Cannot flush /var/lib/kafka/data/orders2030/00000000000000000000.log (kafka.log.LogManager)
  java.io.IOException: No space left on device
  	at kafka.log.LogManager.flush(LogManager.scala:1)
connect.log: |
  the rest of PLANTED-earlier-entry
  2030-01-01T12:00:00,000 INFO  Joined group at generation 3 (org.apache.kafka.connect.runtime.distributed.DistributedHerder)
  PLANTED-printed-by-a-connector
  2030-01-01T12:00:00,001 INFO  [sink|task-0] Wrote PLANTED-row (io.example.SinkTask)
  2030-01-01T12:00:00,002 ERROR [sink|task-0] Error encountered, where consumed record is {key=PLANTED-key,
  value=PLANTED-value} (org.apache.kafka.connect.runtime.errors.LogReporter)
  2030-01-01T12:00:00,003 ERROR [sink|task-0] Task threw PLANTED-message (org.apache.kafka.connect.runtime.WorkerTask)
  org.apache.kafka.connect.errors.ConnectException: PLANTED-exception
  	at org.apache.kafka.connect.runtime.WorkerSinkTask.poll(WorkerSinkTask.java:1) ~[connect-runtime-4.4.0.jar:?]
  Caused by: org.postgresql.util.PSQLException: duplicate key
    Detail: Key (email)=(PLANTED-detail) already exists.
  	at org.postgresql.core.Query.run(Query.java:1)
  2030-01-01T12:00:00,004 WARN  Dropped ProducerRecord(topic=orders, value=PLANTED-record) (org.apache.kafka.clients.producer.KafkaProducer)
operator.log: |
  2030-01-01T12:00:00.000Z INFO  [KafkaTopic kafka/orders] Created: Created the topic.
  2030-01-01T12:00:00.001Z WARN  [KafkaConnector shop/sink] Restarted: The connector failed: DataException: PLANTED-logged.
  {"timestamp":1893499200002,"level":"WARN","formattedMessage":"Restarted: Task 2 failed: DataException: PLANTED-json.","throwable":null}
  {"timestamp":1893499200003,"level":"DEBUG","formattedMessage":"PLANTED-json-verbose"}
