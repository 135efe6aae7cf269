package dev.castellan.operator.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.launch.NodeReport;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Edits of a KafkaCluster that can discard the records of topics that inherit a setting. */
class SettingsApprovalTest {
  private static final String NS = "kafka";

  @Test
  void aShorterDefaultRetentionWaitsUntilItIsApproved() throws Exception {
    try (EmbeddedKafka kafka =
            EmbeddedKafka.builder()
                .settings(
                    Map.of(
                        "log.retention.check.interval.ms", "300", "log.initial.task.delay.ms", "0"))
                .start();
        ClusterFixture stage = new ClusterFixture(kafka)) {
      stage.api.createNamespace(NS, Map.of());
      stage.applyWithKafkasId(NS, ClusterFixture.pool("") + "config: {log.retention.ms: 30d}");
      stage.awaitReason(NS, Reason.WAITING_FOR_NODES);
      stage.runPod(NS, NodeReport.Phase.RUNNING);
      stage.awaitReason(NS, Reason.IN_SYNC);
      kafka
          .admin()
          .createTopics(
              List.of(
                  topic("inherits", Map.of()),
                  topic("empty", Map.of()),
                  topic("own", Map.of("retention.ms", "-1"))))
          .all()
          .get();
      Clients clients = Clients.of(kafka);
      clients.write("inherits", "a", "b", "c");
      clients.write("own", "a");

      edit(stage, "log.retention.ms: 7");
      stage.awaitReason(
          NS,
          Reason.CHANGE_NEEDS_APPROVAL,
          "log.retention.ms goes from 30d to 7ms, which discards about 3 records in topic inherits.");
      String id = stage.cluster(NS).status().pendingChange().id();
      for (String other :
          List.of(
              "", "log.retention.hours: 1", "log.retention.ms: 30d, log.cleanup.policy: compact")) {
        edit(stage, other);
        stage.awaitReason(NS, Reason.CHANGE_NEEDS_APPROVAL, "inherits");
        assertThat(stage.cluster(NS).status().pendingChange().id()).isNotEqualTo(id);
      }
      edit(stage, "log.retention.ms: 30d");
      stage.awaitReason(NS, Reason.IN_SYNC);
      assertThat(stage.cluster(NS).status().pendingChange()).isNull();
      assertThat(clients.read("inherits", 3)).containsExactly("a", "b", "c");

      stage
          .client
          .resource(stage.cluster(NS))
          .patch(
              PatchContext.of(PatchType.JSON_MERGE),
              "{\"metadata\":{\"annotations\":{\"%s\":\"%s\"}}}"
                  .formatted(Annotations.APPROVE_CHANGE, id));
      edit(stage, "log.retention.ms: 7");
      stage.awaitReason(NS, Reason.IN_SYNC);
      TopicPartition partition = new TopicPartition("inherits", 0);
      ClusterFixture.patiently()
          .until(
              () ->
                  kafka
                          .admin()
                          .listOffsets(Map.of(partition, OffsetSpec.earliest()))
                          .partitionResult(partition)
                          .get()
                          .offset()
                      == 3);
      assertThat(clients.read("own", 1)).containsExactly("a");

      edit(stage, "log.retention.ms: 30d");
      stage.awaitReason(NS, Reason.IN_SYNC);
      kafka.awaitMetadata();
      clients.write("inherits", "d");
      edit(stage, "log.retention.ms: 7");
      stage.awaitReason(NS, Reason.CHANGE_NEEDS_APPROVAL, "from 30d to 7ms");
    }
  }

  private static NewTopic topic(String name, Map<String, String> config) {
    return new NewTopic(name, 1, (short) 1).configs(config);
  }

  /** Replaces spec.config, and leaves the annotations as kubectl would. */
  private static void edit(ClusterFixture stage, String config) {
    var json = stage.client.getKubernetesSerialization();
    Object value = json.unmarshal("config: {" + config + "}", Map.class).get("config");
    stage
        .client
        .resource(stage.cluster(NS))
        .patch(
            PatchContext.of(PatchType.JSON),
            json.asJson(List.of(Map.of("op", "add", "path", "/spec/config", "value", value))));
  }
}
