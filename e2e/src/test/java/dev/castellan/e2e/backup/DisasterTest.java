package dev.castellan.e2e.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.restore.KafkaRestoreStatus;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.Backups;
import dev.castellan.e2e.harness.Bucket;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.S3Proxy;
import dev.castellan.e2e.harness.StoredRecord;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Namespace;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Order(1)
class DisasterTest {
  private static final String NAMESPACE = "disaster";
  private static final String MANAGED = "order.paid";
  private static final String UNMANAGED = "audit";

  @Test
  @Tag("slice")
  void oneRestoreBringsALostClusterBackWithItsGroupWhereItStood() {
    try (Bucket bucket = new Bucket("disaster")) {
      TestCluster lost = applyManifests(bucket);
      String lostId = lost.resource().status().clusterId();
      NewTopic audit = new NewTopic(UNMANAGED, 2, (short) 1).configs(Map.of("retention.ms", "-1"));
      Wait.result(lost.admin().createTopics(List.of(audit)).all());
      Producers.fill(lost, UNMANAGED, 100);
      var audited = StoredRecord.readAll(lost, UNMANAGED);

      TransactionalTraffic traffic = new TransactionalTraffic(lost, MANAGED, "billing");
      Instant recoverableUntil;
      try (traffic) {
        Backups.awaitCaughtUp(lost);
        traffic.awaitProgress();
        Backups.workers(lost).forEach(Pods::kill);
        traffic.awaitProgress();
        recoverableUntil = Backups.awaitCaughtUp(lost);
        destroy(lost, bucket);
        traffic.interrupt();
      }

      try (TestCluster rebuilt = applyManifests(bucket)) {
        assertThat(rebuilt.resource().status().clusterId()).isNotEqualTo(lostId);
        assertThat(rebuilt.read(MANAGED)).isEmpty();
        // The store now also has a newer, empty topic of that name.
        Backups.awaitCaughtUp(rebuilt);

        KafkaRestoreStatus restored = Backups.restore(NAMESPACE, "all", "topics: [{name: '*'}]");

        traffic.assertRecordsRestored(rebuilt, MANAGED, recoverableUntil);
        traffic.assertGroupRestored(rebuilt, MANAGED, recoverableUntil);
        assertThat(StoredRecord.readAll(rebuilt, UNMANAGED)).isEqualTo(audited);
        assertThat(rebuilt.config(ConfigResource.Type.TOPIC, UNMANAGED))
            .containsEntry("retention.ms", "-1");
        assertThat(restored.records()).isEqualTo(100 + rebuilt.read(MANAGED).size());
        assertThat(restored.groups())
            .containsExactly(new KafkaRestoreStatus.Group("billing", 3, true, null));
        assertThat(restored.gaps()).isNullOrEmpty();
        Kubernetes.awaitReady(KafkaTopic.class, NAMESPACE, MANAGED);
        rebuilt.write(MANAGED, "business goes on");
      }
    }
  }

  /** What a team keeps in Git. */
  private static TestCluster applyManifests(Bucket bucket) {
    Kubernetes.namespace(NAMESPACE, Map.of());
    TestCluster cluster =
        TestCluster.start(
            NAMESPACE,
            BackupFixture.SMALL
                + "backup: {%s, %s}".formatted(bucket.accessFrom(NAMESPACE), Backups.QUICK));
    cluster.topic(MANAGED, "partitions: " + TransactionalTraffic.PARTITIONS);
    return cluster;
  }

  /** The workers get no chance to upload what they hold. */
  private static void destroy(TestCluster cluster, Bucket bucket) {
    Collection<Path> volumes = cluster.volumes().values();
    bucket.proxy().set(S3Proxy.State.DOWN);
    cluster.pods().forEach(Pods::killAndReplace);
    cluster.close();
    Wait.until("the namespace and the volumes to go")
        .untilAsserted(
            () -> {
              assertThat(Kubernetes.CLIENT.resources(Namespace.class).withName(NAMESPACE).get())
                  .isNull();
              assertThat(Kubernetes.CLIENT.persistentVolumes().list().getItems())
                  .noneMatch(volume -> volumes.contains(Pods.directory(volume)));
            });
    bucket.proxy().heal();
  }
}
