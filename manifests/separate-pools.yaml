# Controllers and brokers in pools of their own, so that they are sized and scaled apart.
apiVersion: castellan.dev/v1
kind: KafkaCluster
metadata:
  name: split
spec:
  pools:
    - name: controllers
      roles: [controller]
      replicas: 1  # 3 survive the loss of one
      storage:
        size: 5Gi
    - name: brokers
      roles: [broker]
      replicas: 1
      storage:
        size: 100Gi
      resources:
        limits:
          memory: 1Gi
  config:
    log.retention.ms: 3d
    num.partitions: 2
