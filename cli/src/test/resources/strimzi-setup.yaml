apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata: {name: main, namespace: kafka}
spec:
  kafka:
    version: 4.1.0
    rack: {topologyKey: topology.kubernetes.io/zone}
    authorization: {type: simple, superUsers: [CN=admin]}
    listeners:
      - {name: tls, port: 9093, type: internal, tls: true, authentication: {type: scram-sha-512}}
      - {name: sso, port: 9095, type: internal, tls: true, authentication: {type: custom, sasl: true}}
      - name: outside
        port: 9094
        type: loadbalancer
        tls: true
        authentication: {type: tls}
        configuration:
          loadBalancerSourceRanges: [10.0.0.0/8]
          bootstrap:
            annotations: {lb.example/internal: "true"}
          brokers:
            - {broker: 10, advertisedHost: b10.k10.example}
            - {broker: 11, advertisedHost: b11.k10.example, loadBalancerIP: 10.0.0.11}
            - {broker: 12, advertisedHost: b12.k10.example}
    config:
      log.retention.hours: -1
      retention.ms: 1000
      offsets.topic.replication.factor: 5
      allow.everyone.if.no.acl.found: true
    jvmOptions: {-Xmx: 2g, -XX: {UseStringDeduplication: true}}
    logging: {type: inline, loggers: {rootLogger.level: WARN}}
  entityOperator: {topicOperator: {}}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata: {name: nodes, namespace: kafka, labels: {strimzi.io/cluster: main}}
spec:
  replicas: 3
  roles: [controller, broker]
  resources: {limits: {cpu: 0.5, memory: 4Gi}}
  storage:
    type: jbod
    volumes:
      - {id: 0, type: persistent-claim, size: 100Gi, class: fast}
      - {id: 1, type: persistent-claim, size: 50Gi, class: fast}
  template:
    pod:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector: {matchLabels: {strimzi.io/name: main-kafka}}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata: {name: etl, namespace: kafka, labels: {strimzi.io/cluster: main}}
spec:
  authentication: {type: scram-sha-512}
  authorization:
    type: simple
    acls:
      - {resource: {type: topic, name: sales}, operations: [Write]}
      - {resource: {type: cluster}, operations: [Read]}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaConnect
metadata: {name: etl, namespace: kafka, annotations: {strimzi.io/use-connector-resources: "true"}}
spec:
  bootstrapServers: main-kafka-bootstrap:9093
  groupId: etl
  offsetStorageTopic: etl-offsets
  authentication: {type: scram-sha-512, username: etl, passwordSecret: {secretName: etl, password: password}}
  config: {config.providers: secrets, offset.flush.interval.ms: 5000}
  build:
    output: {type: docker, image: registry.example/connect:1}
    plugins:
      - {name: postgres, artifacts: [{type: tgz, url: "https://files.example/postgres.tgz"}]}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata: {name: etl-offsets, namespace: kafka, labels: {strimzi.io/cluster: main}}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaConnector
metadata: {name: sales, namespace: kafka, labels: {strimzi.io/cluster: etl}}
spec:
  class: io.debezium.connector.postgresql.PostgresConnector
  config: {database.password: "${secrets:kafka/db:password}", file.name: "{{topic}}"}
---
apiVersion: kafka.strimzi.io/v1alpha1
kind: KafkaConnector
metadata: {name: elsewhere, namespace: kafka, labels: {strimzi.io/cluster: etl}}
spec:
  class: FileStreamSource
  config: {producer.override.bootstrap.servers: "other:9092"}
