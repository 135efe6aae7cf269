package dev.castellan.e2e.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Annotations;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.PartitionReassignment;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** One cluster, from three nodes to four, to three, and to four again. */
@Order(2)
class ScaleTest {
  private static final String NAMESPACE = "scale";
  private static final String CRAWL = "1KiB";
  private static final String FAST = "50MiB";
  private static final TopicPartition COMMITTED = new TopicPartition(BusyCluster.TOPIC, 0);

  private static BusyCluster busy;
  private static TestCluster cluster;

  @BeforeAll
  static void start() {
    busy = new BusyCluster(NAMESPACE, spec(3, FAST), 3);
    cluster = busy.cluster;
    cluster.topic("pinned", "assignment: [[0, 1, 2], [0, 2, 1]]");
    busy.unmanaged(new NewTopic("bulk", 4, (short) 3));
    IntStream.range(0, 4).forEach(partition -> busy.fill("bulk", partition, 60));
    Wait.result(
        cluster
            .admin()
            .alterConsumerGroupOffsets("group", Map.of(COMMITTED, new OffsetAndMetadata(1)))
            .all());
  }

  @AfterEach
  void nothingWasHarmed() {
    busy.assertUnharmed();
  }

  @AfterAll
  static void stop() {
    busy.close();
  }

  @Test
  @Order(1)
  void aRebalanceFillsANewBrokerInThrottledWavesAndLeavesAssignmentsAlone() {
    Map<String, String> lives = busy.lives();
    cluster.apply(spec(4, CRAWL));
    busy.annotate(Annotations.REBALANCE, "first");

    busy.awaitStatus("Rebalancing", "moving now");
    awaitThrottledCopy();
    cluster.apply(spec(4, FAST));

    awaitRebalanced("first");
    assertThat(cluster.describe("pinned").partitions())
        .extracting(p -> ids(p.replicas()))
        .containsExactly(List.of(0, 1, 2), List.of(0, 2, 1));
    assertThat(busy.lives()).as("scaling out restarts nothing").containsAllEntriesOf(lives);
  }

  @Test
  @Order(2)
  void aScaleInThatWouldNotFitIsRefusedByName() {
    cluster.topic("wide", "{partitions: 1, replicationFactor: 4}");
    cluster.topic("pinned", "assignment: [[0, 1, 3], [0, 2, 1]]");

    cluster.apply(spec(3, FAST));

    busy.awaitStatus("ScaleInRefused", "wide", "pinned");
    assertThat(cluster.pods()).hasSize(4);
    cluster.apply(spec(4, FAST));
    cluster.topic("wide", "{partitions: 1, replicationFactor: 3}");
    cluster.topic("pinned", "assignment: [[0, 1, 2], [0, 2, 1]]");
  }

  @Test
  @Order(3)
  void aDrainSurvivesTheBrokersDeathAndAnOperatorCrash() {
    busy.unmanaged(new NewTopic("lonely", Map.of(0, List.of(3))));
    busy.fill("lonely", 0, 60);
    cluster.apply(spec(3, CRAWL));
    busy.awaitStatus("Scaling", "Draining brokers [3]");
    awaitThrottledCopy();

    Pods.kill(busy.pod("main-nodes-3"));
    Castellan.crash();
    cluster.apply(spec(3, FAST));

    cluster.awaitReady();
    assertThat(cluster.pods()).hasSize(3);
    assertThat(busy.registeredBrokers()).containsExactly(0, 1, 2);
    assertThat(busy.voters()).containsOnlyKeys(0, 1, 2);
    assertThat(busy.partitions()).noneMatch(partition -> ids(partition.replicas()).contains(3));
    assertThat(cluster.read("lonely")).hasSize(60);
    assertThat(cluster.describe("lonely").partitions().get(0).elr()).isEmpty();
    assertThat(
            Wait.result(
                    cluster
                        .admin()
                        .listConsumerGroupOffsets("group")
                        .partitionsToOffsetAndMetadata())
                .get(COMMITTED)
                .offset())
        .isOne();
    awaitNoThrottle();
  }

  @Test
  @Order(4)
  void scalingOutAgainUsesTheKeptVolume() {
    Map<String, Path> volumes = cluster.volumes();

    cluster.apply(spec(4, FAST));
    busy.annotate(Annotations.REBALANCE, "second");

    awaitRebalanced("second");
    assertThat(cluster.volumes()).hasSize(4).isEqualTo(volumes);
  }

  @Test
  @Order(5)
  void theFirstNodeRejoinsAndCatchesUpAfterLosingItsVolume() {
    Uuid lost = busy.voters().get(0);
    String clusterId = cluster.resource().status().clusterId();

    busy.loseVolume("main-nodes-0");

    Wait.until("the new volume to vote").until(() -> !busy.voters().get(0).equals(lost));
    // The drain may have put the only replica here. This is the manual's way to bring it back.
    Wait.until("every partition to have a leader")
        .until(
            () -> {
              Wait.result(
                  cluster
                      .admin()
                      .electLeaders(ElectionType.UNCLEAN, Set.of(new TopicPartition("lonely", 0)))
                      .partitions());
              return busy.partitions().stream().allMatch(partition -> partition.leader() != null);
            });
    busy.awaitInSync();
    assertThat(cluster.awaitReady().status().clusterId()).isEqualTo(clusterId);
    assertThat(busy.voters()).containsOnlyKeys(0, 1, 2, 3);
  }

  private static String spec(int nodes, String throttle) {
    return TestCluster.nodes(nodes)
        + "config: {offsets.topic.num.partitions: 8}\nreassignment: {throttle: "
        + throttle
        + "}\n";
  }

  /** Unthrottled, the copy would be over in a moment. */
  private static void awaitThrottledCopy() {
    Callable<Map<TopicPartition, PartitionReassignment>> moving =
        () -> Wait.result(cluster.admin().listPartitionReassignments().reassignments());
    Wait.until("a copy to crawl")
        .during(Duration.ofSeconds(3))
        .until(
            moving,
            moves ->
                moves.keySet().stream()
                    .anyMatch(id -> Set.of("bulk", "lonely").contains(id.topic())));
  }

  private static void awaitRebalanced(String value) {
    Wait.until("the rebalance")
        .until(() -> value.equals(Annotations.get(cluster.resource(), Annotations.REBALANCE_DONE)));
    cluster.awaitReady();
    List<TopicPartitionInfo> partitions = busy.partitions();
    assertEven("replicas", partitions.stream().flatMap(partition -> partition.replicas().stream()));
    assertEven("leaders", partitions.stream().map(TopicPartitionInfo::leader));
    awaitNoThrottle();
  }

  private static void assertEven(String what, Stream<Node> brokers) {
    Map<Integer, Long> counts =
        brokers.collect(Collectors.groupingBy(Node::id, Collectors.counting()));
    assertThat(counts).as(what).containsOnlyKeys(0, 1, 2, 3);
    assertThat(Collections.max(counts.values()) - Collections.min(counts.values()))
        .as("%s %s", what, counts)
        .isLessThanOrEqualTo(1);
  }

  private static void awaitNoThrottle() {
    Wait.until("the throttles to go")
        .untilAsserted(
            () -> {
              assertThat(cluster.config(ConfigResource.Type.BROKER, "").keySet())
                  .noneMatch(key -> key.contains("throttled"));
              assertThat(cluster.config(ConfigResource.Type.TOPIC, "bulk"))
                  .containsEntry("follower.replication.throttled.replicas", "");
            });
  }

  private static List<Integer> ids(List<Node> nodes) {
    return nodes.stream().map(Node::id).toList();
  }
}
