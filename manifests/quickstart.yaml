# Three nodes and one topic. First: kubectl create namespace kafka
apiVersion: castellan.dev/v1
kind: KafkaCluster
metadata:
  name: main
  namespace: kafka
spec:
  pools:
    - name: nodes
      roles: [controller, broker]
      replicas: 3
      storage:
        size: 10Gi
---
apiVersion: castellan.dev/v1
kind: KafkaTopic
metadata:
  name: order.paid
  namespace: kafka
spec:
  partitions: 3
  replicationFactor: 3
  config:
    min.insync.replicas: 2
    retention.ms: 30d
