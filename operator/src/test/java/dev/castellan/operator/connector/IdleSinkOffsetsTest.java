package dev.castellan.operator.connector;

import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connect.KafkaConnectStatus;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.connector.KafkaConnectorStatus;
import dev.castellan.operator.kubernetes.ResourceCache;
import dev.castellan.operator.testing.DirectConnections;
import dev.castellan.operator.testing.Kube;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.TestOperator;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Deleting a group stands in for Kafka's expiry, which takes a minute at the least. */
class IdleSinkOffsetsTest {
  private static final Map<TopicPartition, OffsetAndMetadata> OFFSETS =
      Map.of(new TopicPartition("shop.orders", 0), new OffsetAndMetadata(7));

  @Test
  void aSinkWithoutARunningTaskGetsItsOffsetsBackButNeverAnothersGroup() throws Exception {
    try (EmbeddedKafka kafka = EmbeddedKafka.builder().start();
        MockApi api = new MockApi();
        DirectConnections connections = new DirectConnections(kafka)) {
      declareWorkers(api);
      sink(api, "failed", "", "state: RUNNING, tasks: [{id: 0, state: FAILED}]");
      sink(api, "unobserved", "consumer.override.group.id: shop.own", "");
      sink(api, "running", "", "state: RUNNING, tasks: [{id: 0, state: RUNNING}]");
      sink(api, "stopped", "", "state: STOPPED");
      sink(api, "foreign", "consumer.override.group.id: bank.ledger", "");
      List<String> kept = List.of("shop.connect-failed", "shop.own");
      List<String> others = List.of("shop.connect-running", "shop.connect-stopped", "bank.ledger");
      Admin admin = kafka.admin();
      admin.createTopics(List.of(new NewTopic("shop.orders", 1, (short) 1))).all().get();
      for (List<String> groups : List.of(kept, others)) {
        for (String group : groups) {
          eventually()
              .ignoreExceptions()
              .untilAsserted(() -> admin.alterConsumerGroupOffsets(group, OFFSETS).all().get());
        }
      }

      try (TestOperator operator = new TestOperator(api);
          var connects = cache(operator.kube(), KafkaConnect.class);
          var connectors = cache(operator.kube(), KafkaConnector.class);
          var idle = keeper(operator.kube(), connections, connects, connectors)) {
        idle.keepAll();
        assertThat(api.client().configMaps().inNamespace("shop").list().getItems())
            .extracting(copy -> copy.getMetadata().getName())
            .containsExactlyInAnyOrder("workers.failed.offsets", "workers.unobserved.offsets");

        admin.deleteConsumerGroups(kept).all().get();
        api.client().resources(KafkaConnect.class).inNamespace("shop").withName("workers").delete();
        eventually().until(() -> connects.all().isEmpty());
        moveToGroup(api, connectors, "shop.typo");
        idle.keepAll();
        moveToGroup(api, connectors, "shop.own");
        idle.keepAll();

        for (String group : kept) {
          assertThat(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get())
              .isEqualTo(OFFSETS);
        }
      }
    }
  }

  private static void moveToGroup(MockApi api, ResourceCache<KafkaConnector> cache, String group) {
    sink(api, "unobserved", "consumer.override.group.id: " + group, "");
    eventually()
        .until(
            () ->
                cache.get("shop/unobserved").orElseThrow().getSpec().config().containsValue(group));
  }

  private static void declareWorkers(MockApi api) {
    api.createNamespace("kafka", Map.of());
    api.createNamespace("shop", Map.of());
    api.apply(
        KafkaCluster.class,
        "metadata: {namespace: kafka, name: main}\nspec: {tenants: [{namespaceSelector: {}}]}");
    KafkaConnect workers =
        api.apply(KafkaConnect.class, "metadata: {namespace: shop, name: workers}\nspec: {}");
    workers.setStatus(parse(api, "sinkGroupPrefix: shop.connect-", KafkaConnectStatus.class));
    api.client().resource(workers).updateStatus();
  }

  private static void sink(MockApi api, String name, String config, String status) {
    KafkaConnector sink =
        api.apply(
            KafkaConnector.class,
            "metadata: {namespace: shop, name: %s}\nspec: {class: A, config: {%s}}"
                .formatted(name, config));
    String bound = "type: sink, connect: workers, cluster: {namespace: kafka, name: main}, ";
    sink.setStatus(parse(api, bound + status, KafkaConnectorStatus.class));
    api.client().resource(sink).updateStatus();
  }

  private static <T> T parse(MockApi api, String fields, Class<T> type) {
    return api.client().getKubernetesSerialization().unmarshal("---\n{" + fields + "}", type);
  }

  private static <T extends HasMetadata> ResourceCache<T> cache(Kube kube, Class<T> kind) {
    return new ResourceCache<>(kube.client(), kube.settings(), kube.informers(), kind);
  }

  private static IdleSinkOffsets keeper(
      Kube kube,
      DirectConnections kafka,
      ResourceCache<KafkaConnect> connects,
      ResourceCache<KafkaConnector> connectors) {
    return new IdleSinkOffsets(
        new ConnectorContext(
            kube.client(),
            kube.clock(),
            kube.leadership(),
            kube.clusters(),
            connects,
            connectors,
            null,
            new ConnectorStatusReporter(kube.clock(), kube.status(), null, connectors),
            kube.events(),
            kafka,
            null,
            null),
        kube.namespaces());
  }
}
