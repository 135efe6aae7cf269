# Three nodes with a backup. First create the bucket, the namespace kafka, and the Secret:
#   kubectl -n kafka create secret generic s3 --from-literal=AWS_ACCESS_KEY_ID=... --from-literal=AWS_SECRET_ACCESS_KEY=...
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
  backup:
    destination: s3://my-bucket/kafka
    credentialsSecret: s3
