package dev.castellan.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.e2e.harness.Backups;
import dev.castellan.e2e.harness.Bucket;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.S3Proxy;
import dev.castellan.e2e.harness.StoredRecord;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** The soak's backup, and what goes wrong with it. */
final class FaultyBackup implements AutoCloseable {
  /** Seeds take these in turn. */
  private enum BackupFault {
    WORKER_KILLED,
    STORE_DOWN,
    WORKERS_REBALANCED,
    STORE_ANSWERS_503,
    STORE_SLOW,
    STORE_ANSWERS_LOST
  }

  private final TestCluster cluster;
  private final Bucket bucket = new Bucket("soak");

  /** Turns the cluster's backup on. */
  FaultyBackup(TestCluster cluster) {
    this.cluster = cluster;
    Kubernetes.patch(
        KafkaCluster.class,
        cluster.namespace(),
        cluster.name(),
        "spec: {backup: {%s, %s, exclude: ['restored-*']}}"
            .formatted(bucket.accessFrom(cluster.namespace()), Backups.QUICK));
    Backups.awaitBackedUp(cluster, true);
  }

  /** Runs some of the users' work while a fault lasts, and returns once it is over. */
  void strike(int seed, Random random, Runnable work) {
    BackupFault fault = BackupFault.values()[seed % BackupFault.values().length];
    System.out.println("Seed " + seed + ": " + fault);
    switch (fault) {
      case WORKER_KILLED -> {
        work.run();
        var workers = Backups.workers(cluster);
        Pods.killAndReplace(workers.get(random.nextInt(workers.size())));
      }
      case WORKERS_REBALANCED -> {
        work.run();
        Backups.scale(cluster, Backups.workers(cluster).size() == 1 ? 2 : 1);
      }
      case STORE_DOWN -> disturb(S3Proxy.State.DOWN, 4 + random.nextInt(20), work);
      case STORE_ANSWERS_503 -> disturb(S3Proxy.State.ERRORS, 4 + random.nextInt(20), work);
      case STORE_ANSWERS_LOST -> disturb(S3Proxy.State.ANSWERS_LOST, 4 + random.nextInt(20), work);
      case STORE_SLOW -> disturb(S3Proxy.State.SLOW, 2, work);
    }
  }

  private void disturb(S3Proxy.State state, int requests, Runnable work) {
    bucket.proxy().set(state);
    try {
      work.run();
      bucket.proxy().awaitDisturbed(requests);
    } finally {
      bucket.proxy().heal();
    }
  }

  /**
   * Restores a topic that is being written, kills the restore once, and asserts that the copy has
   * every record so far, once and in order.
   */
  void assertRestores(String topic, int seed) {
    String copy = "restored-" + seed;
    Map<Integer, List<StoredRecord>> before = StoredRecord.readAll(cluster, topic);
    KafkaRestore restore =
        Backups.apply(
            cluster.namespace(), copy, "topics: [{name: %s, as: %s}]".formatted(topic, copy));
    Wait.until(copy + " to be created").until(() -> !cluster.directories(copy).isEmpty());
    Backups.pods(cluster, restore).forEach(Pods::kill);

    assertThat(Backups.awaitCompleted(cluster.namespace(), copy).gaps()).isNullOrEmpty();
    Map<Integer, List<StoredRecord>> after = StoredRecord.readAll(cluster, topic);
    assertThat(StoredRecord.readAll(cluster, copy))
        .containsOnlyKeys(before.keySet())
        .allSatisfy(
            (partition, records) ->
                assertThat(records)
                    .hasSizeGreaterThanOrEqualTo(before.get(partition).size())
                    .isEqualTo(after.get(partition).subList(0, records.size())));
    Kubernetes.delete(KafkaRestore.class, cluster.namespace(), copy);
    Wait.result(cluster.admin().deleteTopics(List.of(copy)).all());
  }

  @Override
  public void close() {
    bucket.close();
  }
}
