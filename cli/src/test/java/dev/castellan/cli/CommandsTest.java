package dev.castellan.cli;

import static dev.castellan.cli.Installation.manifest;
import static dev.castellan.cli.Installation.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.cluster.ClusterPlanner;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.testing.DirectConnections;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands against the operator and a Kafka with the guard. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class CommandsTest {
  private static final String ORDERS =
      "partitions: 2, replicationFactor: 2, config: {retention.ms: 7d, min.insync.replicas: 1}";
  private static final String SHARED = "cluster: {name: main, namespace: kafka}";
  private static Installation castellan;
  private static Laptop laptop;

  @BeforeAll
  static void start(@TempDir Path directory) throws Exception {
    EmbeddedKafka kafka =
        EmbeddedKafka.builder()
            .nodes(2)
            .dedicatedController()
            .setting("auto.create.topics.enable", "true")
            .start();
    castellan = new Installation(directory, kafka, kube -> new DirectConnections(kafka));
    laptop = castellan.laptop;
    List.of("shop", "shop-eu")
        .forEach(namespace -> castellan.api.createNamespace(namespace, Map.of("kafka", "main")));
    castellan.api.createNamespace("stranger", Map.of());
    castellan.api.apply(
        KafkaCluster.class,
        """
        metadata: {name: main, namespace: kafka}
        spec:
          pools: [{name: nodes, roles: [controller, broker], replicas: 2}]
          tenants: [{namespaceSelector: {matchLabels: {kafka: main}}, prefix: shop-, maxPartitions: 3},
            {namespaceSelector: {matchLabels: {kafka: loose}}, prefix: "{namespace}-"}]
          topics: {inUseWindow: 1s, ignore: ["*-changelog"], inUseIgnore: {clientIds: [backup]}}
        """);
    castellan.apply(
        manifest("kafka", "orders", ORDERS)
            + manifest("kafka", "idle", "")
            + manifest("shop", "shop-carts", SHARED)
            + manifest("shop-eu", "shop-eu-carts", SHARED));
    castellan.write("checkout", "orders", 5);
    castellan.write("backup", "idle", 1);
    try (var consumer =
        new KafkaConsumer<>(
            Map.<String, Object>of(
                "bootstrap.servers",
                kafka.bootstrapServers(),
                "client.id",
                "bill\u001bing",
                "group.id",
                "billing",
                "enable.auto.commit",
                false,
                "auto.offset.reset",
                "earliest"),
            new StringDeserializer(),
            new StringDeserializer())) {
      TopicPartition partition = new TopicPartition("orders", 0);
      consumer.assign(List.of(partition));
      patiently().until(() -> !consumer.poll(Duration.ofMillis(200)).isEmpty());
      consumer.commitSync(Map.of(partition, new OffsetAndMetadata(2)));
    }
  }

  @AfterAll
  static void stop() throws Exception {
    castellan.close();
  }

  @Test
  void describeShowsPartitionsSettingsLagAndClients() {
    assertThat(laptop.run("describe orders").out(0))
        .contains("Topic orders on kafka/main", "managed by KafkaTopic kafka/orders")
        .containsPattern("\n0 +[01] +[01],[01] +0,1 +- +0 +5 +\\d+B\n")
        .containsPattern("retention.ms +604800000 \\(7d\\) +spec")
        .containsPattern("cleanup.policy +delete +default")
        .containsPattern("billing +Empty +0 +3\n")
        .containsPattern("write +checkout +User:ANONYMOUS +127.0.0.1")
        .containsPattern("read +bill\\\\u001bing ")
        .doesNotContain("flush.messages");
    assertThat(
            laptop.run("describe orders -A -o yaml").json(0).at("/partitions/0/endOffset").asInt())
        .isEqualTo(5);
    assertThat(laptop.run("describe ordrs").error()).contains("kafka/main has no topic \"ordrs\"");
  }

  @Test
  void planMarksWhatDiscardsDataAndChangesNothing() {
    String change =
        manifest("kafka", "orders", "partitions: 3, config: {retention.ms: 1d}")
            + manifest("kafka", "fresh", "partitions: 1");

    assertThat(laptop.run("plan -f -", change).out(2))
        .contains(
            "~ orders",
            "remove min.insync.replicas",
            "raise the partitions from 2 to 3",
            "! DISCARDS DATA: retention.ms",
            "+ fresh",
            "1 to create, 1 to change (1 discarding data)");
    assertThat(laptop.run("plan -f -", manifest("kafka", "orders", ORDERS)).out(0))
        .contains("1 in sync");
    assertThat(laptop.run("describe fresh").error()).contains("no topic");
  }

  @Test
  void planGivesTheIdThatApproveWouldAndOneManifestCanCarryIt() throws Exception {
    castellan.apply(manifest("kafka", "typo", "config: {retention.ms: 30d}"));
    castellan.write("writer", "typo", 3);
    String shorter = manifest("kafka", "typo", "config: {retention.ms: 30m}");
    String id =
        laptop.run("plan -f - -o json", shorter).json(2).at("/topics/0/approval/id").asText();
    assertThat(laptop.run("plan -f -", shorter).out(2))
        .contains(
            "from 30d to 30m, which discards about 3 records",
            Annotations.APPROVE_CHANGE + ": " + id);
    assertThat(laptop.run("approve typo").error()).contains("No change waits");

    var resource = castellan.api.client().resource(castellan.api.apply(KafkaTopic.class, shorter));
    patiently().until(() -> resource.get().status().pendingChange() != null);
    assertThat(laptop.run("approve typo").err()).contains("--yes");
    assertThat(Run.on(true, "no\n", laptop.words("approve typo")).err())
        .contains("Nothing was changed");
    assertThat(Run.on(true, "yes\n", laptop.words("approve typo")).out(0))
        .contains("from 30d to 30m", "Approved change " + id);
    patiently().until(() -> "1800000".equals(resource.get().status().config().get("retention.ms")));

    String shortest = manifest("kafka", "typo", "config: {retention.ms: 20m}");
    String next =
        laptop.run("plan -f - -o json", shortest).json(2).at("/topics/0/approval/id").asText();
    String approved =
        shortest.replace(
            "namespace: kafka}",
            "namespace: kafka, annotations: {%s: %s}}".formatted(Annotations.APPROVE_CHANGE, next));
    assertThat(laptop.run("plan -f -", approved).out(2))
        .contains("DISCARDS DATA")
        .doesNotContain("waits for approval");
    castellan.api.apply(KafkaTopic.class, approved);
    patiently().until(() -> "1200000".equals(resource.get().status().config().get("retention.ms")));
  }

  @Test
  void planCoversAKafkaCluster() {
    var resource =
        castellan.api.client().resources(KafkaCluster.class).inNamespace("kafka").withName("main");
    var yaml = castellan.api.client().getKubernetesSerialization();
    String facts =
        ClusterPlanner.plan(resource.get(), null, Map.of(), castellan.kafka::clusterId)
            .persisted()
            .toJson();
    resource
        .unlock()
        .accept(
            live ->
                live.getMetadata().getAnnotations().put(PersistedClusterState.ANNOTATION, facts));
    String same =
        "apiVersion: castellan.dev/v1\nkind: KafkaCluster\nmetadata: {name: main, namespace: kafka}\nspec: %s\n"
            .formatted(yaml.asJson(resource.get().spec()));
    String typo = same.replace("spec: {", "spec: {config: {log.retention.ms: 7}, ");

    patiently()
        .untilAsserted(
            () ->
                assertThat(laptop.run("plan -f -", typo).out(2))
                    .contains(
                        "~ KafkaCluster kafka/main",
                        "set spec.config.log.retention.ms to 7",
                        "! DISCARDS DATA: log.retention.ms goes from 7d to 7ms, which discards",
                        "idle",
                        "waits for approval")
                    .doesNotContain("orders"));
    assertThat(laptop.run("plan -f -", same).out(0)).contains("1 in sync");
    assertThat(laptop.run("plan -f -", same.replace("name: main", "name: second")).out(2))
        .contains("+ KafkaCluster kafka/second");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      kafka    | orders | partitions: 1                                          | PartitionsCannotShrink
      kafka    | orders | topicName: renamed                                     | cannot rename
      kafka    | thief  | topicName: orders                                      | belongs to KafkaTopic kafka/orders
      kafka    | wide   | replicationFactor: 3                                   | NotEnoughBrokers
      kafka    | typo   | config: {retension.ms: 1}                              | Did you mean retention.ms?
      kafka    | broken | partitions: many                                       | (standard input):5: error
      kafka    | lost   | cluster: {name: other}                                 | There is no KafkaCluster kafka/other
      shop     | orders | cluster: {name: main, namespace: kafka}                | start with "shop-"
      shop     | shop-a | cluster: {name: main, namespace: kafka}, partitions: 3 | past its limit of 3
      stranger | any    | cluster: {name: main, namespace: kafka}                | does not admit the namespace stranger
      """)
  void planExitsOneForWhatWouldBeRefused(
      String namespace, String name, String spec, String refusal) {
    assertThat(laptop.run("plan -f -", manifest(namespace, name, spec)).out(1)).contains(refusal);
  }

  @Test
  void planDeleteShowsTheLossAndWhoWouldNotice() {
    castellan.apply(manifest("kafka", "kept", "deletionPolicy: Retain"));

    assertThat(laptop.run("plan --delete orders").out(2))
        .contains(
            "grace period of 1d",
            "up to 5 records",
            "the offsets of 1 group",
            "billing",
            "checkout");
    assertThat(laptop.run("plan --delete kept").out(0))
        .contains("would keep the topic")
        .doesNotContain("DISCARDS");
  }

  @Test
  void unusedSaysHowFarBackItKnowsAndCountsNoIgnoredClient() {
    assertThat(laptop.run("unused --for 30d").out(0))
        .containsPattern("idle +kafka/idle +\\d+B +- +- +\\w+ ago +cannot tell")
        .doesNotContain("orders", "__consumer_offsets");
    patiently()
        .untilAsserted(
            () ->
                assertThat(laptop.run("unused --for 1s").out(0))
                    .containsPattern(
                        "orders +kafka/orders +\\d+B +\\w+ ago +\\w+ ago +\\w+ ago +unused"));
  }

  @Test
  void aTenantSeesItsOwnTopicsAndNothingOfTheOthers() throws Exception {
    castellan
        .kafka
        .clientAdmin()
        .createTopics(List.of(new NewTopic("shop-by-hand", 1, (short) 1)))
        .all()
        .get();
    String unknown = laptop.run("describe shop-none --context tenant").error();

    assertThat(laptop.run("who shop-carts --context tenant").out(0)).contains("shop/shop-carts");
    for (String others : List.of("orders", "shop-eu-carts")) {
      assertThat(laptop.run("describe " + others + " -n shop").error())
          .isEqualTo(unknown.replace("shop-none", others));
    }
    patiently()
        .untilAsserted(
            () ->
                assertThat(laptop.run("unused -n shop -o json").json(0).findValuesAsText("topic"))
                    .containsExactlyInAnyOrder("shop-carts", "shop-by-hand"));
    assertThat(laptop.run("import -n shop").documents(0))
        .extracting(manifest -> manifest.at("/spec/topicName").asText())
        .containsExactly("shop-by-hand");
    assertThat(laptop.run("rebalance --dry-run -n shop").error())
        .contains("cluster's own namespace");
    assertThat(laptop.run("unused -n stranger --cluster kafka/main").error())
        .contains("does not admit the namespace stranger");
  }

  @Test
  void aTenantWhosePrefixBeginsAnothersSeesNoUnmanagedTopic() throws Exception {
    castellan.api.createNamespace("team", Map.of("kafka", "loose"));
    castellan
        .kafka
        .clientAdmin()
        .createTopics(List.of(new NewTopic("team-eu-pay", 1, (short) 1)))
        .all()
        .get();
    patiently().until(() -> laptop.run("describe team-eu-pay").exit() == 0);

    assertThat(laptop.run("describe team-eu-pay -n team --cluster kafka/main").error())
        .contains("has no topic");
  }

  @Test
  void aDeletedTopicIsListedRestoredPurgedAndThenGuarded() throws Exception {
    KafkaTopic topic =
        castellan
            .apply(manifest("kafka", "undo", "topicName: Undo_Me, config: {retention.ms: 9d}"))
            .get(0);
    castellan.write("writer", "Undo_Me", 3);
    delete(topic);

    assertThat(laptop.run("deleted").out(0))
        .containsPattern("Undo_Me +kafka/undo +\\d+B +\\w+ ago +in 23h");
    assertThat(laptop.run("deleted -n shop").out(0)).contains("No topic");
    assertThat(laptop.run("restore Undo_Me").out(0))
        .contains("Restored Undo_Me as KafkaTopic kafka/undo");
    JsonNode restored = laptop.run("describe undo -o json").json(0);
    assertThat(restored.path("id").asText()).isEqualTo(topic.status().topicId());
    assertThat(restored.at("/partitions/0/endOffset").asInt()).isEqualTo(3);
    assertThat(castellan.api.client().resource(topic).get().spec().config())
        .containsOnlyKeys("retention.ms")
        .doesNotContainValue("-1");

    delete(topic);
    assertThat(laptop.run("purge Undo_Me").error()).contains("--yes");
    assertThat(Run.on(true, "Undo\n", laptop.words("purge Undo_Me")).err())
        .contains("Nothing was changed");
    assertThat(Run.on(true, "Undo_Me\n", laptop.words("purge Undo_Me")).out(0))
        .contains("Purged Undo_Me");
    patiently()
        .until(() -> !castellan.kafka.admin().listTopics().names().get().contains("Undo_Me"));
    assertThat(laptop.run("restore Undo_Me").error())
        .contains("No topic Undo_Me is in its grace period");

    try (var zombie =
        new KafkaConsumer<>(
            Map.<String, Object>of(
                "bootstrap.servers", castellan.kafka.bootstrapServers(), "client.id", "zombie"),
            new StringDeserializer(),
            new StringDeserializer())) {
      patiently()
          .untilAsserted(
              () -> {
                assertThat(zombie.partitionsFor("Undo_Me")).isEmpty();
                assertThat(laptop.run("who Undo_Me").out(0))
                    .contains("Deleted")
                    .containsPattern("recreate +zombie");
              });
    }
    assertThat(castellan.api.events("kafka", "undo"))
        .as("purge opens nothing")
        .filteredOn(event -> event.startsWith("Restored"))
        .hasSize(1);

    assertThat(laptop.run("release orders").error()).contains("no tombstone");
    assertThat(laptop.run("release Undo_Me -n shop").error()).contains("has no topic");
    assertThat(laptop.run("release Undo_Me").out(0)).contains("Released Undo_Me");
    patiently()
        .ignoreExceptions()
        .until(
            () ->
                castellan
                        .kafka
                        .clientAdmin()
                        .createTopics(List.of(new NewTopic("Undo_Me", 1, (short) 1)))
                        .topicId("Undo_Me")
                        .get()
                    != null);
    assertThat(
            castellan
                .api
                .client()
                .resources(KafkaTopic.class)
                .inNamespace("kafka")
                .list()
                .getItems())
        .noneMatch(left -> left.topicName().equals("Undo_Me"));
  }

  @Test
  void rebalanceShowsItsMovesAndOnlyThenAsks() throws Exception {
    Map<Integer, List<Integer>> lopsided =
        IntStream.range(0, 8)
            .boxed()
            .collect(Collectors.toMap(partition -> partition, partition -> List.of(0)));
    castellan
        .kafka
        .clientAdmin()
        .createTopics(List.of(new NewTopic("app-changelog", lopsided)))
        .all()
        .get();
    var cluster =
        castellan.api.client().resources(KafkaCluster.class).inNamespace("kafka").withName("main");

    patiently()
        .untilAsserted(
            () ->
                assertThat(laptop.run("rebalance --dry-run").out(2))
                    .containsPattern("app-changelog +\\d +0 +1 +0B\n"));
    assertThat(cluster.get().getMetadata().getAnnotations())
        .doesNotContainKey(Annotations.REBALANCE);
    assertThat(laptop.run("rebalance main").out(0)).contains("Asked for a rebalance");
    assertThat(laptop.run("restart kafka/main -o json").json(0).path("value").asText())
        .isEqualTo(Annotations.get(cluster.get(), Annotations.RESTART));
    assertThat(cluster.get().getMetadata().getAnnotations()).containsKey(Annotations.REBALANCE);
  }

  @Test
  void statusShowsTheOwnerEveryTenantsStalledTopicAndATenantOnlyItsOwn() {
    List<KafkaTopic> stalled =
        Stream.of("shop", "shop-eu")
            .map(
                namespace ->
                    castellan.api.apply(KafkaTopic.class, manifest(namespace, "outside", SHARED)))
            .toList();

    patiently()
        .untilAsserted(
            () ->
                assertThat(laptop.run("status -n kafka").out(3))
                    .containsPattern("\nshop/outside +NotAllowed")
                    .containsPattern("\nshop-eu/outside +NotAllowed"));
    assertThat(laptop.run("status -n kafka -o json").json(3).at("/clusters/0/waitingTopics"))
        .containsExactlyInAnyOrderElementsOf(
            laptop.run("status -A -o json").json(3).at("/clusters/0/waitingTopics"));
    assertThat(laptop.run("status -n shop").out(3))
        .containsOnlyOnce("shop/outside")
        .doesNotContain("shop-eu");

    stalled.forEach(topic -> castellan.api.client().resource(topic).delete());
    patiently().until(() -> !laptop.run("status").out(3).contains("/outside"));
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void statusShowsAStoppedBrokerAndWhatItHurts() throws Exception {
    assertThat(laptop.run("status").out(3))
        .containsPattern("100 .* active controller")
        .contains("Balance:")
        .containsPattern("Unhealthy partitions\nNone");
    castellan.apply(
        manifest("kafka", "strict", "replicationFactor: 2, config: {min.insync.replicas: 2}"));
    var admin = castellan.kafka.admin();
    admin.createTopics(List.of(new NewTopic("lone", Map.of(0, List.of(1))))).all().get();
    castellan.kafka.awaitMetadata();
    var offset = Map.of(new TopicPartition("lone", 0), new OffsetAndMetadata(0));
    admin.alterConsumerGroupOffsets("billing", offset).all().get();

    castellan.kafka.stop(1);

    patiently()
        .untilAsserted(
            () ->
                assertThat(laptop.run("status main").out(3))
                    .containsPattern("\n1 .* false ")
                    .containsPattern("strict +0 +under min ISR")
                    .containsPattern("orders +0 +under-replicated")
                    .containsPattern("kafka/strict +UnderMinIsr"));
    assertThat(laptop.run("status -n shop -o json").out(3))
        .contains("\"brokers\"")
        .doesNotContain("orders", "strict", "shop-eu");
    assertThat(laptop.run("groups billing").out(0))
        .containsPattern("\nlone +0 +0 +- +- ")
        .containsPattern("\norders +0 +2 +5 +3 ")
        .contains("Not known: the lag in 1 partition whose leader did not answer.");
  }

  private static void delete(KafkaTopic topic) {
    var resource =
        castellan
            .api
            .client()
            .resources(KafkaTopic.class)
            .inNamespace("kafka")
            .withName(topic.getMetadata().getName());
    resource.delete();
    patiently().until(() -> resource.get() == null);
    patiently().until(() -> laptop.run("deleted").out(0).contains(topic.topicName()));
  }
}
