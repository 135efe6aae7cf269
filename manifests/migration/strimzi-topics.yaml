# As `kubectl get kafkatopics.kafka.strimzi.io -o yaml` prints them, shortened.
apiVersion: v1
kind: List
items:
  - apiVersion: kafka.strimzi.io/v1beta2
    kind: KafkaTopic
    metadata:
      name: invoices
      labels: {strimzi.io/cluster: my-cluster, team: billing}
      finalizers: [strimzi.io/topic-operator]
    spec:
      topicName: Billing_Invoices
      partitions: 2
      replicas: 1
      config:
        retention.ms: 2592000000
        cleanup.policy: compact,delete
    status:
      conditions: [{type: Ready, status: "True"}]
      topicName: Billing_Invoices
  - apiVersion: kafka.strimzi.io/v1beta2
    kind: KafkaTopic
    metadata:
      name: consumer-offsets---84e7a678d08f4bd226872e5cdd4eb527fadc1c6a
      labels: {strimzi.io/cluster: my-cluster}
    spec:
      topicName: __consumer_offsets
      partitions: 50
      replicas: 1
