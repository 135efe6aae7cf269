package dev.castellan.e2e.backup;

import static dev.castellan.e2e.backup.BackupFixture.CLUSTER;
import static dev.castellan.e2e.backup.BackupFixture.NAMESPACE;
import static dev.castellan.e2e.backup.BackupFixture.bucket;
import static dev.castellan.e2e.backup.BackupFixture.createUnmanaged;
import static dev.castellan.e2e.backup.BackupFixture.logStart;
import static dev.castellan.e2e.backup.BackupFixture.objects;
import static dev.castellan.e2e.backup.BackupFixture.whilePaused;
import static dev.castellan.e2e.harness.StoredRecord.readAll;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.cluster.BackupStatus;
import dev.castellan.e2e.harness.Backups;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Metrics;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.S3Proxy;
import dev.castellan.e2e.harness.StoredRecord;
import dev.castellan.e2e.harness.Wait;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(6)
class WorkerFaultsTest {
  @BeforeEach
  void start() {
    BackupFixture.ensure();
  }

  @Test
  @Order(1)
  void committedRecordsAreCopiedOnceThroughRebalancesKillsAndAFailingStore() {
    S3Proxy store = bucket().proxy();
    createUnmanaged("payments", TransactionalTraffic.PARTITIONS, Map.of());
    TransactionalTraffic traffic = new TransactionalTraffic(CLUSTER, "payments", "settlement");
    try (traffic) {
      Backups.scale(CLUSTER, 2);
      awaitSharing();
      for (S3Proxy.State fault : List.of(S3Proxy.State.ERRORS, S3Proxy.State.ANSWERS_LOST)) {
        store.set(fault);
        store.awaitDisturbed(8);
        store.heal();
        Backups.awaitCaughtUp(CLUSTER);
      }
      store.set(S3Proxy.State.SLOW);
      store.awaitDisturbed(2);
      Backups.workers(CLUSTER).forEach(Pods::kill);
      store.heal();
      Backups.awaitCaughtUp(CLUSTER);
      Backups.scale(CLUSTER, 1);
      traffic.awaitProgress();
    }
    Instant stopped = Instant.now();

    var restored =
        Backups.restore(NAMESPACE, "payments", "topics: [{name: payments, as: payments.copy}]");

    traffic.assertRecordsRestored(CLUSTER, "payments.copy", stopped);
    traffic.assertGroupRestored(CLUSTER, "payments.copy", stopped);
    assertThat(restored.gaps()).isNullOrEmpty();
  }

  private static void awaitSharing() {
    String group = "castellan-backup." + NAMESPACE + ".main";
    Wait.until("both workers to have partitions of payments")
        .untilAsserted(
            () ->
                assertThat(
                        Wait.result(CLUSTER.admin().describeConsumerGroups(List.of(group)).all())
                            .get(group)
                            .members())
                    .hasSize(2)
                    .noneMatch(member -> member.assignment().topicPartitions().isEmpty()));
  }

  @Test
  @Order(2)
  void aStoreThatIsDownShowsInTheConditionAndTheMetric() {
    createUnmanaged("pending", 1, Map.of());
    bucket().proxy().set(S3Proxy.State.DOWN);
    Instant written = Instant.now();
    CLUSTER.write("pending", "not yet safe");

    Backups.awaitBackedUp(CLUSTER, false, "s3://shared/");
    Wait.until("the metric").until(() -> metric("castellan_backup_lag_seconds"), lag -> lag > 10);
    assertThat(Backups.recoverableUntil(CLUSTER)).isBefore(written);
    assertThat(Kubernetes.ready(CLUSTER.resource()).orElseThrow().holds()).isTrue();

    bucket().proxy().heal();
    Backups.awaitBackedUp(CLUSTER, true);
    Backups.awaitCaughtUp(CLUSTER);
    assertThat(objects(bucket(), "pending")).isNotEmpty();
  }

  @Test
  @Order(3)
  void recordsThatRetentionTookFirstAreReportedAsAGap() {
    createUnmanaged("fleeting", 1, Map.of());
    CLUSTER.write("fleeting", "0", "1");
    Backups.awaitCaughtUp(CLUSTER);
    List<StoredRecord> written = new ArrayList<>();
    whilePaused(
        CLUSTER,
        () -> {
          // More than a fetch can take that was sent before the pause.
          Producers.fill(CLUSTER, "fleeting", 10_000);
          written.addAll(readAll(CLUSTER, "fleeting").get(0));
          setRetention("fleeting", "1");
          Wait.until("retention").until(() -> logStart("fleeting") == written.size());
          setRetention("fleeting", "-1");
          CLUSTER.write("fleeting", "after the gap");
        });

    BackupStatus.Gap gap =
        Wait.until("the gap")
            .until(() -> CLUSTER.resource().status().backup().gaps().get(0), any -> true);
    assertThat(gap.topic()).isEqualTo("fleeting");
    assertThat(gap.from()).isGreaterThanOrEqualTo(2);
    assertThat(gap.to()).isEqualTo(written.size());
    Wait.until("the metric")
        .until(() -> metric("castellan_backup_gap_offsets") == gap.to() - gap.from());

    var restored =
        Backups.restore(NAMESPACE, "fleeting", "topics: [{name: fleeting, as: fleeting.copy}]");
    assertThat(restored.gaps()).containsExactly(gap);
    List<StoredRecord> kept = new ArrayList<>(written.subList(0, (int) gap.from()));
    kept.addAll(readAll(CLUSTER, "fleeting").get(0));
    assertThat(readAll(CLUSTER, "fleeting.copy").get(0)).isEqualTo(kept);
  }

  private static void setRetention(String topic, String millis) {
    var change =
        new AlterConfigOp(new ConfigEntry("retention.ms", millis), AlterConfigOp.OpType.SET);
    Wait.result(
        CLUSTER
            .admin()
            .incrementalAlterConfigs(
                Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), List.of(change)))
            .all());
    Wait.until("the new retention")
        .until(
            () -> CLUSTER.config(ConfigResource.Type.TOPIC, topic).get("retention.ms"),
            millis::equals);
  }

  private static double metric(String name) {
    return Metrics.ofOperator(Castellan.pods().get(0)).sum(name, ".*\"" + NAMESPACE + "\".*");
  }
}
