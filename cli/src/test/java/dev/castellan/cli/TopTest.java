package dev.castellan.cli;

import static dev.castellan.cli.Installation.manifest;
import static dev.castellan.cli.Installation.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.broker.metrics.TrafficSampler;
import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.cli.command.RootCommand;
import dev.castellan.cli.terminal.Terminal;
import dev.castellan.core.traffic.ClusterTraffic;
import dev.castellan.core.traffic.RateAverage;
import dev.castellan.core.traffic.RateWindow;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.testing.DirectConnections;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.Resource;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Two brokers, with steady writes to one partition of clicks and one burst to archive. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class TopTest {
  private static final String SHARED = "cluster: {name: main, namespace: kafka}";
  private static final ScheduledExecutorService WRITER =
      Executors.newSingleThreadScheduledExecutor();
  private static Installation castellan;
  private static Laptop laptop;
  private static Producer<String, String> producer;

  @BeforeAll
  static void start(@TempDir Path directory) throws Exception {
    EmbeddedKafka kafka = EmbeddedKafka.builder().nodes(2).oneVoter().start();
    castellan =
        new Installation(
            directory,
            kafka,
            kube ->
                new DirectConnections(kafka) {
                  @Override
                  public Admin admin(KafkaCluster cluster) {
                    return cluster.spec().external() == null ? kafka.admin() : kafka.clientAdmin();
                  }
                });
    laptop = castellan.laptop;
    List.of("shop", "shop-eu")
        .forEach(namespace -> castellan.api.createNamespace(namespace, Map.of("kafka", "main")));
    castellan.api.createNamespace("elsewhere", Map.of());
    castellan.api.apply(
        KafkaCluster.class,
        """
        metadata: {name: main, namespace: kafka}
        spec:
          pools: [{name: nodes, roles: [controller, broker], replicas: 2}]
          tenants: [{namespaceSelector: {matchLabels: {kafka: main}}, prefix: shop-}]
        """);
    castellan.api.apply(
        KafkaCluster.class,
        "metadata: {name: old, namespace: elsewhere}\nspec: {external: {bootstrapServers: 'old:9092'}}");
    List<Integer> both = List.of(0, 1);
    kafka
        .admin()
        .createTopics(
            List.of(
                new NewTopic("clicks", Map.of(0, both, 1, both, 2, both)),
                new NewTopic("archive", Map.of(0, List.of(0)))))
        .all()
        .get();
    Clients clients = Clients.of(kafka);
    producer = clients.producer();
    var click = new ProducerRecord<>("clicks", 1, "key", "x".repeat(20_000));
    // A second batch could overtake a first that the new leader refuses, and block the partition.
    producer.send(click).get();
    WRITER.scheduleAtFixedRate(() -> producer.send(click), 0, 100, TimeUnit.MILLISECONDS);
    clients.write("archive", "x".repeat(100_000));
    castellan.apply(
        manifest("shop", "shop-carts", SHARED) + manifest("shop-eu", "shop-eu-carts", SHARED));
  }

  @AfterAll
  static void stop() throws Exception {
    WRITER.shutdownNow();
    producer.close();
    castellan.close();
  }

  private static JsonNode json(String line) {
    return laptop.run(line + " -o json").json(0);
  }

  @Test
  @Order(1)
  void listsTopicsByEachFigure() {
    patiently()
        .pollInterval(Duration.ofMillis(500))
        .untilAsserted(
            () -> {
              Clients.of(castellan.kafka).read("archive", 1);
              assertThat(laptop.run("top --limit 2").out(0))
                  .containsPattern(
                      "SKEW\nkafka/main +clicks +[\\d.]+KiB/s +0B/s +\\S+iB +in,size\n"
                          + "kafka/main +archive +\\S+B/s +\\S+B/s +97.7KiB +-\n")
                  .contains("... and 2 more.", "4 topics: in ")
                  .doesNotContain("Not known");
              assertThat(json("top --by out").findValuesAsText("topic"))
                  .containsExactly("archive", "clicks", "shop-carts", "shop-eu-carts");
            });
    assertThat(json("top --by size --limit 1").findValuesAsText("topic")).containsExactly("clicks");
    assertThat(laptop.run("top --by lag").error()).contains("--by", "lag");
    assertThat(laptop.run("top --limit -1").error()).contains("--limit is -1");
  }

  @Test
  @Order(2)
  void pointsOutTheHotPartition() {
    assertThat(laptop.run("top clicks").out(0))
        .contains("Topic clicks on kafka/main, over the last ", "3 partitions: in ")
        .containsPattern("SKEW\n1 +0 +[\\d.]+KiB/s +0B/s +\\S+ +in,size\n0 +0 +0B/s +0B/s +0B +-\n")
        .contains("Skew: partition 1 has 100% of the bytes in, where 33% would be even.");
    JsonNode clicks = json("top clicks");
    assertThat(clicks.at("/skew/0").toString())
        .isEqualTo("{\"of\":\"in\",\"partitions\":[1],\"percent\":100,\"evenPercent\":33}");
    assertThat(clicks.at("/partitions/0/bytesInPerSecond"))
        .isEqualTo(clicks.path("bytesInPerSecond"));
    assertThat(laptop.run("top clocks").error()).contains("kafka/main has no topic \"clocks\"");
  }

  @Test
  @Order(3)
  void aTenantSeesOnlyItsOwnTopics() {
    assertThat(laptop.run("top -n shop").out(0))
        .contains("shop-carts", "1 topic: in 0B/s, out 0B/s, size 0B.")
        .doesNotContain("shop-eu", "clicks");
    for (String topic : List.of("clicks", "shop-eu-carts", "shop-absent")) {
      assertThat(laptop.run("top -n shop " + topic).error())
          .contains("has no topic \"" + topic + "\" that the namespace shop may use");
    }
  }

  @Test
  @Order(4)
  void anExternalClusterGivesSizesAndGrowthAndSaysWhatItCannot() {
    patiently()
        .untilAsserted(
            () ->
                assertThat(laptop.run("top -A").out(0))
                    .containsPattern("elsewhere/old +clicks +[\\d.]+KiB/s +- +\\S+iB")
                    .containsPattern("elsewhere/old +archive +0B/s +- +97.7KiB")
                    .contains("kafka/main", "Not known: on elsewhere/old, bytes out"));
    assertThat(laptop.run("unused -A").out(0))
        .contains("Not known: on elsewhere/old, clients outside a group");
  }

  @Test
  @Order(5)
  void watchRedrawsThroughAnErrorUntilItsOutputIsClosed() {
    StringWriter screen = new StringWriter();
    StringWriter errors = new StringWriter();
    PrintWriter out =
        new PrintWriter(screen) {
          @Override
          public boolean checkError() {
            boolean fails = errors.toString().isEmpty();
            castellan.api.fail(request -> fails && request.matches("POST.*kafkaqueries.*"), 403);
            return screen.toString().split("CLUSTER").length > 2;
          }
        };
    Terminal terminal =
        new Terminal(InputStream.nullInputStream(), out, new PrintWriter(errors), true, false);

    assertThat(RootCommand.run(terminal, laptop.words("top --watch"))).isZero();

    assertThat(screen.toString().split("\u001b\\[H\u001b\\[2J"))
        .filteredOn(frame -> frame.contains("clicks"))
        .hasSize(2);
    assertThat(errors.toString()).contains("No permission");
  }

  @Test
  @Order(6)
  void copyingAReplicaIsNoTraffic() throws Exception {
    TopicPartition archive = new TopicPartition("archive", 0);
    var move = Optional.of(new NewPartitionReassignment(List.of(1)));
    castellan.kafka.admin().alterPartitionReassignments(Map.of(archive, move)).all().get();
    patiently().until(() -> json("top archive").at("/partitions/0/leader").asInt() == 1);

    // Small records show when the new leader has begun to measure.
    TrafficSampler leader = castellan.kafka.traffic(1);
    patiently()
        .pollInterval(Duration.ofMillis(500))
        .until(
            () -> {
              producer.send(new ProducerRecord<>("archive", "x")).get();
              return writes(leader, archive) > 0;
            });
    assertThat(writes(leader, archive)).as("without the 100 KB").isLessThan(1_000);
  }

  private static long writes(TrafficSampler broker, TopicPartition partition) {
    return ClusterTraffic.of(List.of(broker.report(RateWindow.SUSTAINED)), List.of())
        .rates(partition)
        .in();
  }

  @Test
  @Order(7)
  void aNewTopicsRatesSayHowShortATimeTheyCover() throws Exception {
    Instant before = Instant.now();
    castellan
        .kafka
        .admin()
        .createTopics(List.of(new NewTopic("new", Map.of(0, List.of(0)))))
        .all()
        .get();
    castellan.kafka.awaitMetadata();
    JsonNode topic =
        patiently()
            .until(
                () -> {
                  producer.send(new ProducerRecord<>("new", "x")).get();
                  return json("top new");
                },
                report -> report.path("bytesInPerSecond").asLong() > 0);

    // Its first sample began before the topic did.
    Duration age =
        Duration.between(before, Instant.now()).plusMillis(2 * RateAverage.SAMPLE_MILLIS);
    assertThat(topic.path("seconds").asLong()).isBetween(1L, age.toSeconds());
  }

  @Test
  @Order(8)
  void anExternalClusterThatDeniesItsLogDirectoriesStillListsItsTopics() throws Exception {
    AclBinding denial =
        new AclBinding(
            new ResourcePattern(ResourceType.CLUSTER, Resource.CLUSTER_NAME, PatternType.LITERAL),
            new AccessControlEntry(
                "User:ANONYMOUS", "*", AclOperation.DESCRIBE, AclPermissionType.DENY));
    castellan.kafka.admin().createAcls(List.of(denial)).all().get();

    patiently()
        .untilAsserted(
            () ->
                assertThat(laptop.run("top -n elsewhere").out(0))
                    .containsPattern("clicks +- +- +- +-\n")
                    .contains("size not known.", "The operator needs Describe on the cluster"));
    patiently()
        .untilAsserted(
            () ->
                assertThat(laptop.run("groups -A").out(0))
                    .contains("Not known: on elsewhere/old, groups that Kafka hides"));
  }

  @Test
  @Order(9)
  void whatOnlyAStoppedBrokerHoldsIsUnknownAndNotZero() {
    castellan.kafka.stop(1);

    assertThat(laptop.run("top").out(0))
        .containsPattern("archive +- +- +- +-\n")
        .containsPattern("clicks +[\\d.]+KiB/s")
        .contains("Not known: the partitions that only broker 1 holds, which is down.");
  }
}
