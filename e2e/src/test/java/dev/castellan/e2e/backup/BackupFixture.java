package dev.castellan.e2e.backup;

import dev.castellan.crds.user.KafkaUser;
import dev.castellan.e2e.harness.Backups;
import dev.castellan.e2e.harness.Bucket;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** The one-node cluster that most scenarios share, and the bucket that it is backed up to. */
final class BackupFixture {
  static final String NAMESPACE = "kafka";
  static final TestCluster CLUSTER = new TestCluster(NAMESPACE, "main");

  /** The spec of a small cluster, without a backup. */
  static final String SMALL =
      TestCluster.nodes(1)
          + """
          config:
            group.initial.rebalance.delay.ms: 0
            log.cleaner.backoff.ms: 1000
            log.initial.task.delay.ms: 1000
            log.retention.check.interval.ms: 1000
            offsets.topic.num.partitions: 2
            transaction.state.log.num.partitions: 1
          tenants: [{namespaceSelector: {matchLabels: {kafka: main}}}]
          topics: {inUseWindow: 2s, gracePeriod: 0s, massDeletion: {limit: 1000}}
          """;

  /** The shared cluster's spec, without its backup. The login turns ACLs on. */
  static final String KAFKA =
      SMALL
          + """
          listeners:
            - {name: plain, port: 9092}
            - {name: users, port: 9093, tls: true, authentication: scram-sha-512}
          """;

  /** For the tests' own clients. */
  private static final String ANONYMOUS =
      """
      principalName: ANONYMOUS
      access:
        - {cluster: true, allow: [all]}
        - {topic: '*', allow: [all]}
        - {group: '*', allow: [all]}
        - {transactionalId: '*', allow: [all]}
      """;

  private static Bucket bucket;

  private BackupFixture() {}

  /** Starts the cluster if need be, and ends any fault of its store. */
  static synchronized void ensure() {
    if (bucket == null) {
      bucket = new Bucket("shared");
      Kubernetes.namespace(NAMESPACE, Map.of());
      CLUSTER.apply(
          KAFKA
              + "backup: {%s, %s, exclude: ['scratch.*']}"
                  .formatted(bucket.accessFrom(NAMESPACE), Backups.QUICK));
      Kubernetes.apply(NAMESPACE, TestCluster.manifest("KafkaUser", "anyone", ANONYMOUS));
      Kubernetes.awaitReady(KafkaUser.class, NAMESPACE, "anyone");
    }
    bucket.proxy().heal();
    CLUSTER.awaitReady();
    Backups.awaitBackedUp(CLUSTER, true);
  }

  /** Creates a topic as a client would, with no KafkaTopic. */
  static void createUnmanaged(String topic, int partitions, Map<String, String> config) {
    NewTopic wanted = new NewTopic(topic, partitions, (short) 1).configs(config);
    Wait.result(CLUSTER.admin().createTopics(List.of(wanted)).all());
    Wait.until(topic).untilAsserted(() -> CLUSTER.describe(topic));
  }

  /** Commits a group's offset on partition 0. */
  static void commit(String group, String topic, long offset) {
    var offsets = Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(offset));
    Wait.result(CLUSTER.admin().alterConsumerGroupOffsets(group, offsets).all());
  }

  /** Where partition 0 starts. */
  static long logStart(String topic) {
    TopicPartition first = new TopicPartition(topic, 0);
    return Wait.result(
            CLUSTER
                .admin()
                .listOffsets(Map.of(first, OffsetSpec.earliest()))
                .partitionResult(first))
        .offset();
  }

  /** The keys of the topic's objects of records, the oldest first. */
  static List<String> objects(Bucket bucket, String topic) {
    return bucket.keys("/topics/" + CLUSTER.describe(topic).topicId() + "/");
  }

  /** Runs the steps while the cluster's workers are paused, and so read nothing. */
  static void whilePaused(TestCluster cluster, Runnable steps) {
    List<Pod> workers = Backups.workers(cluster);
    workers.forEach(worker -> Pods.signal(worker, "STOP"));
    try {
      steps.run();
    } finally {
      workers.forEach(worker -> Pods.signal(worker, "CONT"));
    }
  }

  static synchronized Bucket bucket() {
    return bucket;
  }
}
