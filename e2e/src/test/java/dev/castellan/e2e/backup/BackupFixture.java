package dev.castellan.e2e.backup;

import dev.castellan.e2e.harness.Backups;
import dev.castellan.e2e.harness.Bucket;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import java.util.Map;

/** The one-node cluster that most scenarios share, and the bucket that it is backed up to. */
final class BackupFixture {
  static final String NAMESPACE = "kafka";
  static final TestCluster CLUSTER = new TestCluster(NAMESPACE, "main");

  /** The spec of a small cluster, without a backup. */
  static final String KAFKA =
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
    }
    bucket.proxy().heal();
    CLUSTER.awaitReady();
    Backups.awaitBackedUp(CLUSTER, true);
  }

  static synchronized Bucket bucket() {
    return bucket;
  }
}
