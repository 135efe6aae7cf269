apiVersion: v1
kind: Namespace
metadata:
  name: kafka
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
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
  topics:
    # So that a first `kubectl delete` just works. Leave both out for data that matters: the defaults wait until
    # a topic has been idle for 5m, and then keep its records for 24h, so that applying it again undoes the deletion.
    inUseWindow: 10s
    gracePeriod: 0s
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
