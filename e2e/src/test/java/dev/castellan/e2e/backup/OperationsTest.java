package dev.castellan.e2e.backup;

import static dev.castellan.e2e.backup.BackupFixture.CLUSTER;
import static dev.castellan.e2e.backup.BackupFixture.NAMESPACE;
import static dev.castellan.e2e.backup.BackupFixture.bucket;
import static dev.castellan.e2e.backup.BackupFixture.createUnmanaged;
import static dev.castellan.e2e.backup.BackupFixture.objects;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.e2e.harness.Backups;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Plugin;
import dev.castellan.e2e.harness.Prometheus;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Last, since it ends by turning the shared cluster's backup off. */
@Order(8)
class OperationsTest {
  @BeforeEach
  void start() {
    BackupFixture.ensure();
  }

  @Test
  @Order(1)
  void theAlertsAndTheDashboardHaveData(@TempDir Path directory) throws Exception {
    List<String> queries =
        Prometheus.queries("monitoring.yaml", Map.of("namespace", NAMESPACE, "cluster", "main"));
    queries.removeIf(query -> !query.contains("castellan_backup_"));
    assertThat(queries).hasSizeGreaterThan(5);

    try (Prometheus prometheus = new Prometheus(directory, "monitoring.yaml")) {
      prometheus.awaitData(queries);
    }
  }

  @Test
  @Order(2)
  void theExamplesAreValidAndAPlanShowsThatAShorterRetentionWaits() {
    Kubernetes.kubectl("apply", "--dry-run=server", "-f", "manifests/backup");

    String shorter =
        TestCluster.manifest(
            "KafkaCluster",
            "main",
            BackupFixture.KAFKA
                + "backup: {%s, retention: 1d}".formatted(bucket().accessFrom(NAMESPACE)));
    assertThat(Plugin.run(shorter, "plan -f - -n " + NAMESPACE).out())
        .contains("spec.backup.retention goes from 30d to 1d", "approve-change");
  }

  @Test
  @Order(3)
  void deletingAnUnfinishedRestoreEndsItsJobAndOpensItsTopic() {
    createUnmanaged("drafts", 1, Map.of("retention.ms", "86400000"));
    Producers.fill(CLUSTER, "drafts", 10);
    Backups.awaitCaughtUp(CLUSTER);
    String key = objects(bucket(), "drafts").get(0);
    byte[] damaged = bucket().read(key);
    damaged[damaged.length - 10] ^= 1;
    bucket().write(key, damaged);
    KafkaRestore restore =
        Backups.apply(NAMESPACE, "drafts", "topics: [{name: drafts, as: drafts.copy}]");
    Backups.awaitRefusal(NAMESPACE, "drafts", key, "damaged");
    assertThat(CLUSTER.config(ConfigResource.Type.TOPIC, "drafts.copy"))
        .containsEntry("max.message.bytes", Integer.toString(Integer.MAX_VALUE));
    assertThat(
            Kubernetes.tryApply(
                    NAMESPACE,
                    TestCluster.manifest("KafkaRestore", "drafts", "topics: [{name: other}]"))
                .all())
        .contains("spec.topics cannot change");

    Kubernetes.delete(KafkaRestore.class, NAMESPACE, "drafts");

    Kubernetes.awaitGone(KafkaRestore.class, NAMESPACE, "drafts");
    assertThat(Backups.pods(CLUSTER, restore)).isEmpty();
    Wait.until("the topic's own settings")
        .until(
            () -> CLUSTER.config(ConfigResource.Type.TOPIC, "drafts.copy").get("max.message.bytes"),
            limit -> !Integer.toString(Integer.MAX_VALUE).equals(limit));
    CLUSTER.write("drafts.copy", "open again");
  }

  @Test
  @Order(4)
  void removingTheBackupEndsTheWorkersAndKeepsTheArchive() {
    List<String> archived = objects(bucket(), "drafts");

    Kubernetes.patch(KafkaCluster.class, NAMESPACE, "main", "spec: {backup: null}");

    Wait.until("the workers and their status to go")
        .untilAsserted(
            () -> {
              assertThat(Backups.workers(CLUSTER)).isEmpty();
              assertThat(CLUSTER.resource().status().backup()).isNull();
              assertThat(CLUSTER.resource().status().conditions())
                  .noneMatch(condition -> condition.type().equals("BackedUp"));
            });
    assertThat(objects(bucket(), "drafts")).isEqualTo(archived);
  }
}
