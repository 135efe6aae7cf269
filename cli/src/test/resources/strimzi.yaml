apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: orders
  namespace: shop
  labels: {strimzi.io/cluster: old, team: shop}
  annotations:
    strimzi.io/pause-reconciliation: "true"
    argocd.argoproj.io/tracking-id: shop:kafka.strimzi.io/KafkaTopic:shop/orders
spec:
  topicName: "1e3"
  partitions: 12
  replicas: 2
  config:
    retention.ms: 2.592e+09
    message.format.version: 2.8-IV1
    min.insync.replicas: 3
  affinity: {zone: a}
---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaTopic
metadata: {name: app-store-changelog, namespace: shop}
---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaTopic
metadata: {name: store, namespace: shop}
spec: {topicName: __strimzi_store_topic}
---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaTopic
metadata:
  name: let-go
  annotations: {strimzi.io/managed: "false"}
---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaUser
metadata: {name: billing, namespace: shop, labels: {strimzi.io/cluster: old}}
spec:
  authentication: {type: scram-sha-512}
  authorization:
    type: simple
    acls:
      - resource: {type: topic, name: order., patternType: prefix}
        operations: [Read, DescribeConfigs]
      - resource: {type: group, name: billing}
        operation: Read
        host: "*"
      - resource: {type: cluster}
        operations: [IdempotentWrite, ClusterAction]
      - resource: {type: topic, name: audit}
        operations: [Write]
        host: 10.0.0.1
      - resource: {type: topic, name: "literal*"}
        operations: [Read]
  quotas: {producerByteRate: 1048576, requestPercentage: 55}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata: {name: all-but-secrets, namespace: shop}
spec:
  authentication: {type: tls}
  authorization:
    type: simple
    acls:
      - {resource: {type: topic, name: "*"}, operations: [Read]}
      - {resource: {type: topic, name: secrets}, operations: [Read], type: deny}
---
apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata: {name: old, namespace: shop}
