# Copies an old Kafka's records and group offsets to the KafkaCluster of this namespace. See docs/migration.md.
# Put the old cluster's address in both connectors. It is only read.
apiVersion: castellan.dev/v1
kind: KafkaConnect
metadata:
  name: mirror
spec:
  access:
    - {topic: "*", allow: [read, write, create, describeConfigs]}
    - {group: "*", allow: [read]}
---
apiVersion: castellan.dev/v1
kind: KafkaConnector
metadata:
  name: mirror-records
spec:
  connect: mirror
  class: org.apache.kafka.connect.mirror.MirrorSourceConnector
  tasksMax: 2
  config:
    source.cluster.alias: old
    source.cluster.bootstrap.servers: my-cluster-kafka-bootstrap.kafka.svc:9092
    target.cluster.alias: new
    topics.exclude: 'mm2.*\.internal,__.*,strimzi\.cruisecontrol\..*'
    refresh.topics.interval.seconds: 30
    # Keep each topic's name, and each record as it is.
    replication.policy.class: org.apache.kafka.connect.mirror.IdentityReplicationPolicy
    key.converter: org.apache.kafka.connect.converters.ByteArrayConverter
    value.converter: org.apache.kafka.connect.converters.ByteArrayConverter
    header.converter: org.apache.kafka.connect.converters.ByteArrayConverter
    # Otherwise the records of aborted transactions would appear as committed ones.
    source.consumer.isolation.level: read_committed
    # Lets through a record that fits its topic only when compressed.
    producer.override.compression.type: lz4
    producer.override.max.request.size: 16777216
    # KafkaTopics and KafkaUsers own these.
    sync.topic.configs.enabled: false
    sync.topic.acls.enabled: false
    # -1 is the new cluster's default.
    replication.factor: -1
    offset-syncs.topic.replication.factor: -1
    offset-syncs.topic.location: target
---
apiVersion: castellan.dev/v1
kind: KafkaConnector
metadata:
  name: mirror-groups
spec:
  connect: mirror
  class: org.apache.kafka.connect.mirror.MirrorCheckpointConnector
  config:
    source.cluster.alias: old
    source.cluster.bootstrap.servers: my-cluster-kafka-bootstrap.kafka.svc:9092
    target.cluster.alias: new
    topics.exclude: 'mm2.*\.internal,__.*,strimzi\.cruisecontrol\..*'
    # MirrorMaker would leave out the groups of sink connectors too.
    groups.exclude: 'console-consumer-.*,__.*'
    refresh.groups.interval.seconds: 30
    emit.checkpoints.interval.seconds: 5
    sync.group.offsets.enabled: true
    sync.group.offsets.interval.seconds: 5
    replication.policy.class: org.apache.kafka.connect.mirror.IdentityReplicationPolicy
    key.converter: org.apache.kafka.connect.converters.ByteArrayConverter
    value.converter: org.apache.kafka.connect.converters.ByteArrayConverter
    checkpoints.topic.replication.factor: -1
    offset-syncs.topic.location: target
