package dev.castellan.operator.topic.deletion;

import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.broker.testing.EmbeddedKafka;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.ApiException;
import org.junit.jupiter.api.Test;

/** The operator hears of refusals from a broker and from a controller that are separate nodes. */
class ChangeRefusedTest {
  @Test
  void eachRefusedChangeGetsOneEventThatNamesTheClient() throws Exception {
    try (EmbeddedKafka kafka = EmbeddedKafka.builder().dedicatedController().start();
        DeletionTestCluster scene = new DeletionTestCluster(kafka);
        Admin tool = Admin.create(scene.clients.named("ui\ntool").settings())) {
      scene.filled("orders");
      var everything = Map.of(new TopicPartition("orders", 0), RecordsToDelete.beforeOffset(-1));
      var shorten =
          new AlterConfigOp(new ConfigEntry("retention.ms", "1"), AlterConfigOp.OpType.SET);
      var orders = new ConfigResource(ConfigResource.Type.TOPIC, "orders");

      for (int attempt = 0; attempt < 3; attempt++) {
        for (var change :
            List.of(
                tool.deleteRecords(everything).all(),
                tool.incrementalAlterConfigs(Map.of(orders, List.of(shorten))).all())) {
          assertThatThrownBy(change::get).hasCauseInstanceOf(ApiException.class);
        }
        scene.awaitEvent(
            "ChangeRefused",
            "delete records of topic orders",
            "ui\\u000atool",
            "User:ANONYMOUS",
            "127.0.0.1",
            "spec.allowDeleteRecords");
        scene.awaitEvent("ChangeRefused", "retention.ms of topic orders", "spec.config");
      }
      assertThatThrownBy(() -> tool.deleteTopics(List.of("orders")).all().get())
          .hasCauseInstanceOf(ApiException.class);
      scene.awaitEvent("ChangeRefused", "delete topic orders", "Delete that resource");

      eventually()
          .until(
              () -> scene.rig.kube().meters().get("castellan.changes.refused").counter().count(),
              count -> count == 3);
      assertThat(scene.clients.read("orders", 1)).containsExactly("one");
    }
  }
}
