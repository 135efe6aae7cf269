package dev.castellan.operator.topic.deletion;

import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.connector.KafkaConnectorStatus;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.topic.TopicResource;
import org.junit.jupiter.api.Test;

/** Without the guard, a source connector's producer would bring its deleted topic back. */
class ExternalConnectorTest {

  @Test
  void evenAForcedDeletionWaitsUntilTheSourceConnectorIsStopped() throws Exception {
    try (EmbeddedKafka kafka = EmbeddedKafka.builder().withoutGuard().start();
        DeletionTestCluster scene =
            new DeletionTestCluster(
                kafka, "external: {bootstrapServers: '%s'}".formatted(kafka.bootstrapServers()))) {
      TopicResource topic = scene.rig.topic("orders").apply("");
      topic.awaitReady();
      connector(scene.rig.api, "writer", "main", "source", "RUNNING");
      connector(scene.rig.api, "reader", "main", "sink", "RUNNING");
      connector(scene.rig.api, "elsewhere", "other", "source", "RUNNING");

      topic.annotate(Annotations.FORCE_DELETE, "true").delete();
      topic.awaitReason("InUse", "KafkaConnector kafka/writer, whose", "spec.state to stopped");

      connector(scene.rig.api, "writer", "main", "source", "STOPPED");
      topic.awaitGone();
      scene.awaitDeleted("orders");
    }
  }

  private static void connector(
      MockApi api, String name, String cluster, String type, String state) {
    KafkaConnector connector =
        api.apply(
            KafkaConnector.class,
            "metadata: {namespace: kafka, name: %s}\nspec: {class: A}".formatted(name));
    String status = "cluster: {namespace: kafka, name: %s}\ntype: %s\nstate: %s\ntopics: [orders]";
    connector.setStatus(
        api.client()
            .getKubernetesSerialization()
            .unmarshal(status.formatted(cluster, type, state), KafkaConnectorStatus.class));
    api.client().resource(connector).updateStatus();
  }
}
