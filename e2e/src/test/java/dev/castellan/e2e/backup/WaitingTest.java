package dev.castellan.e2e.backup;

import static dev.castellan.e2e.backup.BackupFixture.CLUSTER;
import static dev.castellan.e2e.backup.BackupFixture.NAMESPACE;
import static dev.castellan.e2e.backup.BackupFixture.bucket;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.ArgoCd;
import dev.castellan.e2e.harness.Backups;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Plugin;
import dev.castellan.e2e.harness.S3Proxy;
import dev.castellan.e2e.harness.Wait;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** What waits for the backup, and the plugin's commands that use it. */
@Order(5)
class WaitingTest {
  private static final String WAITING = "WaitingForBackup";
  private static final String ONE = "partitions: 1";
  private static final int MOST_RECORDS = 10_000;

  @BeforeEach
  void start() {
    BackupFixture.ensure();
  }

  @AfterEach
  void putBack() {
    bucket().proxy().heal();
    patchCluster("topics: {gracePeriod: 0s}, config: {log.retention.ms: null}");
  }

  @Test
  void nothingIsDiscardedWhileTheStoreIsDown() throws IOException {
    for (String topic : List.of("wait.deleted", "wait.purged", "wait.shortened", "scratch.wait")) {
      CLUSTER.topic(topic, ONE);
    }
    patchCluster("topics: {gracePeriod: 1h}");
    bucket().proxy().set(S3Proxy.State.DOWN);
    for (String topic : List.of("wait.deleted", "wait.purged", "wait.shortened", "scratch.wait")) {
      CLUSTER.write(topic, "not yet copied");
    }
    for (String topic : List.of("wait.deleted", "scratch.wait")) {
      Kubernetes.annotate(KafkaTopic.class, NAMESPACE, topic, Annotations.PURGE, "true");
      Kubernetes.delete(KafkaTopic.class, NAMESPACE, topic);
    }
    Kubernetes.delete(KafkaTopic.class, NAMESPACE, "wait.purged");
    Kubernetes.patch(
        KafkaTopic.class, NAMESPACE, "wait.shortened", "spec: {config: {retention.ms: 1h}}");
    patchCluster("config: {log.retention.ms: 6d}");
    Kubernetes.awaitReason(KafkaTopic.class, NAMESPACE, "wait.shortened", "ChangeNeedsApproval");
    Kubernetes.awaitReason(KafkaCluster.class, NAMESPACE, "main", "ChangeNeedsApproval");
    plugin(0, "approve ckt/wait.shortened --yes");
    plugin(0, "approve ckc/main --yes");
    Kubernetes.awaitGone(KafkaTopic.class, NAMESPACE, "wait.purged");
    assertThat(Plugin.run("", "purge wait.purged --yes --timeout 10s -n " + NAMESPACE).all())
        .contains("is still there, closed");

    Kubernetes.awaitGone(KafkaTopic.class, NAMESPACE, "scratch.wait");
    Kubernetes.awaitEvent(NAMESPACE, "main", WAITING, "wait.purged");
    Kubernetes.awaitReason(KafkaTopic.class, NAMESPACE, "wait.deleted", WAITING);
    Kubernetes.awaitReason(KafkaTopic.class, NAMESPACE, "wait.shortened", WAITING);
    Kubernetes.awaitReason(KafkaCluster.class, NAMESPACE, "main", WAITING);
    assertThat(plugin(0, "deleted")).contains("wait.purged", WAITING);
    Backups.awaitBackedUp(CLUSTER, false);
    assertThat(plugin(3, "status")).contains("Backup: ", "kafka/wait.deleted");
    assertThat(CLUSTER.read("wait.deleted")).containsExactly("not yet copied");
    assertThat(retention("wait.shortened")).isEqualTo("604800000");

    bucket().proxy().heal();
    Kubernetes.awaitGone(KafkaTopic.class, NAMESPACE, "wait.deleted");
    Kubernetes.awaitEvent(NAMESPACE, "main", "Purged topic wait.purged");
    Kubernetes.awaitReady(KafkaTopic.class, NAMESPACE, "wait.shortened");
    CLUSTER.awaitReady();
    assertThat(retention("wait.shortened")).isEqualTo("3600000");
    Backups.restore(NAMESPACE, "waited", "topics: [{name: wait.deleted}, {name: wait.purged}]");
    assertThat(CLUSTER.read("wait.deleted")).containsExactly("not yet copied");
    assertThat(CLUSTER.read("wait.purged")).containsExactly("not yet copied");
    KafkaRestore restore = Kubernetes.get(KafkaRestore.class, NAMESPACE, "waited");
    JsonNode json =
        Kubernetes.CLIENT.getKubernetesSerialization().convertValue(restore, JsonNode.class);
    assertThat(ArgoCd.health(json)).startsWith("Healthy Completed");
  }

  @Test
  void aForcedDeletionLosesNoAcknowledgedRecordAndThePluginBringsTheTopicBack() {
    String topic = "wait.busy";
    CLUSTER.topic(topic, ONE + "\nconfig: {retention.ms: 3d}");
    Kubernetes.annotate(KafkaTopic.class, NAMESPACE, topic, Annotations.FORCE_DELETE, "true");
    List<String> acknowledged = new ArrayList<>();
    try (var producer = CLUSTER.producer(Map.of("linger.ms", 20))) {
      assertThatThrownBy(
              () -> {
                for (int i = 0; i < MOST_RECORDS; i++) {
                  Wait.result(producer.send(new ProducerRecord<>(topic, "record " + i)));
                  acknowledged.add("record " + i);
                  if (i == 0) {
                    Kubernetes.delete(KafkaTopic.class, NAMESPACE, topic);
                  }
                }
              })
          .isInstanceOf(TopicAuthorizationException.class);
    }
    Kubernetes.awaitGone(KafkaTopic.class, NAMESPACE, topic);

    assertThat(plugin(0, "restore " + topic))
        .contains("Restored " + acknowledged.size() + " records into " + topic);
    assertThat(CLUSTER.read(topic)).isEqualTo(acknowledged);
    assertThat(Kubernetes.awaitReady(KafkaTopic.class, NAMESPACE, topic).spec().config())
        .containsOnlyKeys("retention.ms");
  }

  @Test
  void thePluginListsABackupRestoresItToATimeAndErasesIt() {
    String topic = "wait.private";
    String id = CLUSTER.topic(topic, ONE).status().topicId();
    CLUSTER.write(topic, "good");
    Instant until = Backups.awaitCaughtUp(CLUSTER);
    CLUSTER.write(topic, "bad");
    Backups.awaitCaughtUp(CLUSTER);
    assertThat(plugin(0, "backups " + topic)).contains(topic, id).hasLineCount(2);
    assertThat(plugin(0, "who " + topic)).doesNotContain("castellan");

    String inPlace = "restore %s --until %s".formatted(topic, until);
    List<KafkaRestore> before = restores();
    assertThat(Plugin.run("", inPlace + " -n " + NAMESPACE).all()).contains("Nothing was restored");
    Wait.until("the refused KafkaRestore to go").until(() -> restores().size() == before.size());
    assertThat(plugin(0, inPlace + " --as wait.before")).contains("1 record into wait.before");
    assertThat(CLUSTER.read("wait.before")).containsExactly("good");

    plugin(1, "purge %s --with-backup --yes".formatted(topic));
    patchCluster("topics: {gracePeriod: 1h}");
    Kubernetes.delete(KafkaTopic.class, NAMESPACE, topic);
    Kubernetes.awaitGone(KafkaTopic.class, NAMESPACE, topic);
    assertThat(bucket().keys("/topics/" + id)).isNotEmpty();
    plugin(0, "purge %s --with-backup --yes".formatted(topic));
    Backups.awaitCaughtUp(CLUSTER);
    assertThat(bucket().keys("/topics/" + id)).isEmpty();
    assertThat(plugin(0, "backups")).contains("wait.before").doesNotContain(topic);
  }

  private static List<KafkaRestore> restores() {
    return Kubernetes.CLIENT.resources(KafkaRestore.class).inNamespace(NAMESPACE).list().getItems();
  }

  private static String retention(String topic) {
    return CLUSTER.config(ConfigResource.Type.TOPIC, topic).get("retention.ms");
  }

  private static void patchCluster(String fields) {
    Kubernetes.patch(KafkaCluster.class, NAMESPACE, "main", "spec: {" + fields + "}");
  }

  private static String plugin(int exitCode, String line) {
    return Plugin.expect(NAMESPACE, exitCode, "", line);
  }
}
