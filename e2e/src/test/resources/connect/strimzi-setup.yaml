# What MigrationTest converts, with the topics of manifests/migration/strimzi-topics.yaml.
apiVersion: kafka.strimzi.io/v1beta2
kind: Kafka
metadata: {name: my-cluster}
spec:
  kafka:
    listeners:
      - {name: apps, port: 9093, type: internal, tls: true, authentication: {type: scram-sha-512}}
      - name: outside
        port: 9094
        type: nodeport
        tls: true
        authentication: {type: scram-sha-512}
        configuration: {bootstrap: {nodePort: 31590}, brokers: [{broker: 0, nodePort: 31591}]}
    authorization: {type: simple}
    config: {group.initial.rebalance.delay.ms: 0}
    jvmOptions: {-XX: {TieredStopAtLevel: 1}}
  entityOperator: {topicOperator: {}, userOperator: {}}
---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaNodePool
metadata: {name: nodes, labels: {strimzi.io/cluster: my-cluster}}
spec:
  replicas: 1
  roles: [controller, broker]
  storage: {type: persistent-claim, size: 1Gi}
---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaUser
metadata: {name: billing, labels: {strimzi.io/cluster: my-cluster}}
spec:
  authentication: {type: scram-sha-512}
  authorization:
    type: simple
    acls:
      - {resource: {type: topic, name: Billing_, patternType: prefix}, operations: [Read, Write]}
      - {resource: {type: topic, name: clicks}, operations: [Read]}
      - {resource: {type: group, name: billing}, operations: [Read]}
      - {resource: {type: group, name: audit}, operations: [Read]}
---
apiVersion: v1
kind: Secret
metadata: {name: billing}
stringData: {password: from-strimzi}
