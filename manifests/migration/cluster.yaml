# A Kafka that Strimzi, or anyone else, still runs. Castellan manages only its topics.
apiVersion: castellan.dev/v1
kind: KafkaCluster
metadata:
  name: my-cluster
spec:
  external:
    bootstrapServers: my-cluster-kafka-bootstrap.kafka.svc:9092
  topics:
    # Topics that applications create and tune for themselves.
    ignore: ["*-changelog", "*-repartition", "connect-*"]
