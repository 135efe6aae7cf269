package dev.castellan.operator.kafka.reassignment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.placement.PartitionMove;
import dev.castellan.core.placement.PlacementGoal;
import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.core.placement.PlacementPlanner;
import dev.castellan.core.placement.PlacementRequest;
import dev.castellan.core.placement.ReplicaLayout;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.client.KafkaFutures;
import dev.castellan.operator.kafka.guard.GuardClient;
import dev.castellan.operator.kafka.reassignment.ReassignmentService.Progress;
import dev.castellan.operator.kafka.reassignment.ReassignmentService.Request;
import dev.castellan.operator.testing.DirectConnections;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.TestOperator;
import dev.castellan.operator.testing.TestWiring;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.AlterPartitionReassignmentsOptions;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ReplicaInfo;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReassignmentControllersTest {
  private static final String FOLLOWERS = "follower.replication.throttled.replicas";
  private static final String LEADERS = "leader.replication.throttled.replicas";
  private static final String CRAWL = "1KiB";

  private static EmbeddedKafka kafka;
  private static DirectConnections connections;
  private static MockApi api;
  private static TestOperator operator;

  private ReassignmentControllers reassignments;
  private KafkaCluster cluster;

  @BeforeAll
  static void start() {
    kafka =
        EmbeddedKafka.builder()
            .nodes(3)
            .racks("a", "a", "b")
            .setting("replica.fetch.max.bytes", "100000")
            .start();
    connections = new DirectConnections(kafka);
    api = new MockApi();
    operator = new TestOperator(api);
  }

  @AfterAll
  static void stop() throws Exception {
    operator.close();
    api.close();
    connections.close();
    kafka.close();
  }

  @BeforeEach
  void startExecutor() {
    reassignments = TestWiring.reassignments(operator.kube(), connections);
    throttle("50MiB");
  }

  @AfterEach
  void stopExecutor() {
    reassignments.close();
  }

  @Test
  void aThrottledMoveOutlivesACrashAndEndsInAnotherRackWithNoThrottleLeft() throws Exception {
    Request two = new Request(filled("grow"), new PlacementGoal.Factor(2));
    throttle(CRAWL);
    awaitCopying("grow", two);
    patiently()
        .untilAsserted(
            () ->
                assertThat(config(ConfigResource.Type.TOPIC, "grow"))
                    .containsEntry(FOLLOWERS, "0:2," + ReplicationThrottles.SIGNATURE));
    patiently()
        .during(Duration.ofSeconds(2))
        .until(() -> !partition(two).state().isr().contains(2));

    crash();
    throttle("50MiB");
    awaitDone("grow", two);

    assertThat(partition(two).replicas()).containsExactly(0, 2);
    assertThat(Clients.of(kafka).read("grow", 30)).hasSize(30);
    awaitNoThrottle("grow");
  }

  @Test
  void revertingTheGoalTurnsTheMoveBack() throws Exception {
    Uuid id = filled("revert");
    throttle(CRAWL);
    awaitCopying("revert", new Request(id, new PlacementGoal.Assignment(List.of(List.of(1, 2)))));

    Request back = new Request(id, new PlacementGoal.Assignment(List.of(List.of(0))));
    awaitDone("revert", back);

    assertThat(partition(back).replicas()).containsExactly(0);
    awaitNoThrottle("revert");
  }

  @Test
  void throttlesLeftByACrashGoThoughNothingIsAskedAndAnotherToolsStay() throws Exception {
    Request request =
        new Request(filled("orphan", Map.of(LEADERS, "0:0")), new PlacementGoal.Factor(2));
    throttle(CRAWL);
    awaitCopying("orphan", request);
    crash();
    kafka
        .admin()
        .alterPartitionReassignments(Map.of(new TopicPartition("orphan", 0), Optional.empty()))
        .all()
        .get();

    patiently()
        .untilAsserted(
            () -> {
              reassignments.reassignTopics(cluster, Map.of(), Map.of());
              assertThat(config(ConfigResource.Type.BROKER, ""))
                  .doesNotContainKey(ReplicationThrottles.MARK);
              assertThat(config(ConfigResource.Type.TOPIC, "orphan"))
                  .containsEntry(LEADERS, "0:0")
                  .doesNotContainKey(FOLLOWERS);
            });
  }

  @Test
  void anAssignmentGetsItsOrderAndItsLeader() throws Exception {
    Request reorder =
        new Request(
            create("order", List.of(0, 1, 2), Map.of()),
            new PlacementGoal.Assignment(List.of(List.of(2, 0))));

    awaitDone("order", reorder);

    patiently()
        .untilAsserted(
            () -> {
              assertThat(partition(reorder).replicas()).containsExactly(2, 0);
              assertThat(partition(reorder).leader()).isEqualTo(2);
            });
  }

  @Test
  void noRemovedBrokerStaysEligibleToLead() throws Exception {
    Map<String, String> moreThanItHas = Map.of("min.insync.replicas", "2");
    Map<String, Request> requests =
        Map.of(
            "moved",
                new Request(
                    create("moved", List.of(0), moreThanItHas),
                    new PlacementGoal.Assignment(List.of(List.of(1)))),
            "lowered",
                new Request(
                    create("lowered", List.of(0, 1, 2), moreThanItHas),
                    new PlacementGoal.Factor(1)));

    patiently()
        .until(
            () ->
                reassignments.reassignTopics(cluster, requests, Map.of()).values().stream()
                    .allMatch(Progress::done));

    patiently()
        .untilAsserted(
            () ->
                assertThat(
                        kafka
                            .admin()
                            .describeTopics(requests.keySet())
                            .allTopicNames()
                            .get()
                            .values())
                    .extracting(topic -> topic.partitions().get(0))
                    .allMatch(
                        partition ->
                            partition.replicas().size() == 1 && partition.elr().isEmpty()));
  }

  @Test
  void aBrokerThatStillDescribesTheMoveDoesNotEndTheCheckOfEligibleLeaders() throws Exception {
    Uuid id = create("lagging", List.of(0), Map.of("min.insync.replicas", "2"));
    Request request = new Request(id, new PlacementGoal.Factor(1));
    PlacementPartition before = patiently().until(() -> partition(request), found -> true);
    StaleEligibleLeaders check = new StaleEligibleLeaders();
    check.started(new PartitionMove(before, List.of(1)));
    kafka
        .admin()
        .alterPartitionReassignments(
            Map.of(before.id(), Optional.of(new NewPartitionReassignment(List.of(1)))))
        .all()
        .get();

    PlacementPartition lagging = before.withMove(List.of(1, 0), List.of(), List.of());
    assertThat(check.repairs(kafka.admin(), new ReplicaLayout(List.of(), List.of(lagging))))
        .isEmpty();

    LayoutReader reader = new LayoutReader(kafka.admin());
    patiently()
        .untilAsserted(
            () ->
                assertThat(check.repairs(kafka.admin(), reader.layout(List.of(id))))
                    .extracting(PartitionMove::target)
                    .containsExactly(List.of(1)));
  }

  @Test
  void aMoveThatWasPlannedFromALaggingBrokerIsTriedAgain() throws Exception {
    create("misread", List.of(0), Map.of());
    TopicPartition partition = new TopicPartition("misread", 0);
    var answer =
        kafka
            .admin()
            .alterPartitionReassignments(
                Map.of(partition, Optional.of(new NewPartitionReassignment(List.of(0, 1)))),
                new AlterPartitionReassignmentsOptions().allowReplicationFactorChange(false));

    assertThat(KafkaFutures.failures(answer.values()).get(partition))
        .isInstanceOf(InvalidReplicationFactorException.class)
        .matches(failure -> !RefusedReassignments.isFinal(failure));
  }

  @Test
  void aGoalThatCannotBeMetSaysWhyAndHoldsUpNoOther() throws Exception {
    Map<String, Request> requests =
        Map.of(
            "wide", new Request(create("wide", List.of(0), Map.of()), new PlacementGoal.Factor(4)),
            "fine", new Request(create("fine", List.of(0), Map.of()), new PlacementGoal.Factor(3)),
            "reborn", new Request(Uuid.randomUuid(), new PlacementGoal.Factor(3)));
    Request reborn =
        new Request(create("reborn", List.of(0), Map.of()), new PlacementGoal.Factor(1));

    Map<String, Progress> progress =
        patiently()
            .until(
                () -> reassignments.reassignTopics(cluster, requests, Map.of()),
                all -> all.get("fine").done());

    assertThat(progress.get("wide").waitingFor()).contains("needs one more broker");
    assertThat(partition(requests.get("wide")).replicas()).containsExactly(0);
    assertThat(partition(reborn).replicas())
        .as("a topic of the same name and another id")
        .containsExactly(0);
  }

  @Test
  void aSingleReplicaStaysWritableWhileItIsCopiedUnderAHigherMinimum() throws Exception {
    Request single = new Request(filled("single"), new PlacementGoal.Factor(2));
    Map<String, Integer> factors = Map.of("single", 2);
    new KafkaAdmin(kafka.admin())
        .alterClusterDefaults(List.of(KafkaAdmin.change("min.insync.replicas", "2")));
    try {
      patiently()
          .until(
              () -> "2".equals(config(ConfigResource.Type.BROKER, "").get("min.insync.replicas")));
      throttle(CRAWL);
      patiently()
          .until(
              () ->
                  reassignments.drainAndRebalance(cluster, Set.of(), null, factors).moving() == 1
                      && partition(single).replicas().size() == 2);
      Clients.of(kafka)
          .with("retries", 0)
          .with("enable.idempotence", false)
          .write("single", "meanwhile");
      assertThat(partition(single).state().isr()).containsExactly(0);

      crash();
      throttle("50MiB");
      patiently()
          .until(() -> reassignments.drainAndRebalance(cluster, Set.of(), null, factors).done());

      awaitNoThrottle("single");
      patiently()
          .untilAsserted(
              () ->
                  assertThat(config(ConfigResource.Type.BROKER, "").keySet())
                      .noneMatch(key -> key.startsWith(MinIsrOverrides.PREFIX)));
      assertThat(Clients.of(kafka).read("single", 31)).hasSize(31);
    } finally {
      new KafkaAdmin(kafka.admin())
          .alterClusterDefaults(List.of(KafkaAdmin.change("min.insync.replicas", "1")));
    }
  }

  @Test
  void aThrottleOfZeroMovesNothingAndNamesTheField() throws Exception {
    Request request =
        new Request(create("zero", List.of(0), Map.of()), new PlacementGoal.Factor(2));
    throttle("0");

    Progress progress = patiently().until(() -> place("zero", request), now -> now.remaining() > 0);

    assertThat(progress.waitingFor()).startsWith("spec.reassignment.throttle is 0");
    patiently().untilAsserted(() -> assertThat(partition(request).replicas()).containsExactly(0));
  }

  @Test
  void aRebalanceEvensOutTheDisksThoughTheCountsAreEven() throws Exception {
    Map<Integer, List<Integer>> tenEach =
        IntStream.range(0, 30).boxed().collect(Collectors.toMap(p -> p, p -> List.of(p / 10)));
    kafka.admin().createTopics(List.of(new NewTopic("skewed", tenEach))).all().get();
    kafka.awaitMetadata();
    try (var producer = Clients.of(kafka).producer()) {
      // 39 MB in partitions of unequal size, all on broker 0.
      for (int partition = 0; partition < 10; partition++) {
        for (int record = 0; record < 11 - partition; record++) {
          producer.send(new ProducerRecord<>("skewed", partition, null, "x".repeat(600_000))).get();
        }
      }
    }
    assertThat(Collections.max(sharesOfTheMean())).isGreaterThan(2);
    LayoutReader reader = new LayoutReader(kafka.admin());
    ReplicaLayout layout = reader.layout(reader.topics().values());
    LeaderTrafficReader traffic = new LeaderTrafficReader(new GuardClient(connections));
    // The last partition, or the rebalance would go by the rates of only part of these writes.
    patiently()
        .until(
            () ->
                traffic
                        .read(cluster, layout, Map.of())
                        .orElseThrow()
                        .get(new TopicPartition("skewed", 9))
                    > 0);

    patiently()
        .until(
            () -> {
              reassignments.reassignTopics(cluster, Map.of(), Map.of());
              return reassignments.drainAndRebalance(cluster, Set.of(), "now", Map.of()).done();
            });

    patiently()
        .untilAsserted(() -> assertThat(sharesOfTheMean()).allMatch(s -> s >= 0.9 && s <= 1.1));
    kafka.awaitMetadata();
    ReplicaLayout after =
        reader
            .layout(reader.topics().values())
            .withTraffic(
                traffic.read(cluster, layout, reassignments.recentTraffic(cluster)).orElseThrow());
    assertThat(PlacementPlanner.plan(after, PlacementRequest.rebalance(Set.of())).moves())
        .as("a second run")
        .isEmpty();
    assertThat(Clients.of(kafka).read("skewed", 11)).hasSize(11);
    awaitNoThrottle("skewed");
    kafka.admin().deleteTopics(List.of("skewed")).all().get();
  }

  /** What each broker's disk holds, as Kafka tells it. */
  private static List<Double> sharesOfTheMean() throws Exception {
    List<Long> bytes =
        kafka.admin().describeLogDirs(kafka.brokerIds()).allDescriptions().get().values().stream()
            .map(
                disks ->
                    disks.values().stream()
                        .flatMap(disk -> disk.replicaInfos().values().stream())
                        .mapToLong(ReplicaInfo::size)
                        .sum())
            .toList();
    double mean = bytes.stream().mapToLong(one -> one).average().orElseThrow();
    return bytes.stream().map(one -> one / mean).toList();
  }

  private void throttle(String rate) {
    cluster =
        api.apply(
            KafkaCluster.class,
            "--- {apiVersion: castellan.dev/v1, kind: KafkaCluster, metadata: {name: main, namespace: kafka}, spec: {reassignment: {throttle: '%s'}}}"
                .formatted(rate));
  }

  private void crash() {
    reassignments.close();
    reassignments = TestWiring.reassignments(operator.kube(), connections);
  }

  private Progress place(String topic, Request request) {
    return reassignments.reassignTopics(cluster, Map.of(topic, request), Map.of()).get(topic);
  }

  private void awaitCopying(String topic, Request request) {
    patiently()
        .until(
            () ->
                place(topic, request).moving() == 1
                    && config(ConfigResource.Type.TOPIC, topic).containsKey(FOLLOWERS));
  }

  private void awaitDone(String topic, Request request) {
    patiently().until(() -> place(topic, request), Progress::done);
    kafka.awaitMetadata();
  }

  private static void awaitNoThrottle(String topic) {
    patiently()
        .untilAsserted(
            () -> {
              assertThat(config(ConfigResource.Type.TOPIC, topic)).isEmpty();
              assertThat(config(ConfigResource.Type.BROKER, "").keySet())
                  .noneMatch(key -> key.contains("throttle"));
            });
  }

  private static Uuid filled(String topic) throws Exception {
    return filled(topic, Map.of());
  }

  /** One partition of 3 MB on broker 0. */
  private static Uuid filled(String topic, Map<String, String> settings) throws Exception {
    Uuid id = create(topic, List.of(0), settings);
    Clients.of(kafka)
        .write(topic, Collections.nCopies(30, "x".repeat(100_000)).toArray(String[]::new));
    return id;
  }

  private static Uuid create(String topic, List<Integer> replicas, Map<String, String> settings)
      throws Exception {
    NewTopic wanted = new NewTopic(topic, Map.of(0, replicas)).configs(settings);
    Uuid id = kafka.admin().createTopics(List.of(wanted)).topicId(topic).get();
    kafka.awaitMetadata();
    return id;
  }

  private static PlacementPartition partition(Request request) {
    return new LayoutReader(kafka.admin()).partitions(List.of(request.topicId())).get(0);
  }

  /** The settings made on this very resource. */
  private static Map<String, String> config(ConfigResource.Type type, String name)
      throws Exception {
    ConfigResource resource = new ConfigResource(type, name);
    Config config = kafka.admin().describeConfigs(List.of(resource)).all().get().get(resource);
    return config.entries().stream()
        .filter(
            entry ->
                name.isEmpty() || entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG)
        .collect(Collectors.toMap(ConfigEntry::name, entry -> String.valueOf(entry.value())));
  }

  private static ConditionFactory patiently() {
    return await().atMost(Duration.ofSeconds(90)).ignoreExceptions();
  }
}
