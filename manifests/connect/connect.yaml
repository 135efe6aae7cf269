# One worker on the KafkaCluster main. Apply it in that cluster's namespace.
apiVersion: castellan.dev/v1
kind: KafkaConnect
metadata: {name: etl}
spec:
  cluster: {name: main}
