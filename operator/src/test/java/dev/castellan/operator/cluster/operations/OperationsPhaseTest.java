package dev.castellan.operator.cluster.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.operations.HighAvailability;
import dev.castellan.core.operations.Quorum;
import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaClusterStatus.TopicCounts;
import dev.castellan.operator.cluster.operations.KafkaClusterObserver.Reading;
import dev.castellan.operator.cluster.operations.OperationsPhase.Input;
import dev.castellan.operator.cluster.operations.OperationsPhase.Result;
import dev.castellan.operator.kafka.reassignment.LayoutReader;
import dev.castellan.operator.kafka.reassignment.ReassignmentControllers;
import dev.castellan.operator.testing.DirectConnections;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.TestOperator;
import dev.castellan.operator.testing.TestWiring;
import dev.castellan.operator.workload.MergePatches;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.QuorumInfo;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** One real Kafka, taken through its life in order. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class OperationsPhaseTest {
  private static EmbeddedKafka kafka;
  private static DirectConnections connections;
  private static MockApi api;
  private static TestOperator operator;
  private static OperationsFixture kubernetes;
  private static ReassignmentControllers reassignments;
  private static OperationsPhase operations;
  private static Map<String, List<List<Integer>>> assignments = Map.of();

  @BeforeAll
  static void start() throws Exception {
    kafka =
        EmbeddedKafka.builder()
            .nodes(4)
            .oneVoter()
            .setting("offsets.topic.replication.factor", "2")
            .start();
    connections = new DirectConnections(kafka);
    api = new MockApi();
    operator = new TestOperator(api);
    kubernetes = new OperationsFixture(api, kafka, budget());
    restartOperator();
    create(
        new NewTopic(
                "orders", Map.of(0, List.of(3, 1, 2), 1, List.of(0, 1, 2), 2, List.of(1, 2, 0)))
            .configs(Map.of("min.insync.replicas", "2")));
    create(new NewTopic("single", Map.of(0, List.of(3))));
    Clients.of(kafka).write("orders", "a", "b");
    Clients.of(kafka).write("single", "only");
  }

  @AfterAll
  static void stop() throws Exception {
    reassignments.close();
    operator.close();
    api.close();
    connections.close();
    kafka.close();
  }

  @Test
  @Order(1)
  void theFoundersFellowsBecomeVoters() {
    annotate(Annotations.PAUSED, "true");
    assertThat(pass().allowsEviction()).isFalse();
    annotate(Annotations.PAUSED, "false");

    Set<Integer> voters =
        await()
            .atMost(Duration.ofSeconds(90))
            .pollInSameThread()
            .until(() -> voters(pass()), ids -> ids.size() > 1);

    assertThat(voters).as("after the first pass that added any").containsExactlyInAnyOrder(0, 1, 2);
  }

  @Test
  @Order(2)
  void aFounderWithANewVolumeIsAVoterAgain() throws Exception {
    Uuid lost = directoryOfFounder();
    kafka.stop(0);
    kafka.loseVolume(0);
    kafka.start(0);

    assertThat(voters(inSync())).containsExactly(0, 1, 2);
    assertThat(directoryOfFounder()).isNotEqualTo(lost);
  }

  @Test
  @Order(3)
  void aRestartWaitsForAMissingBrokerThenTakesEachPodOnceAndTheActiveControllerLast() {
    int active = inSync().state().activeController();
    kubernetes.away.add(3);
    kubernetes.syncPods();
    annotate(Annotations.PAUSED, "true");
    annotate(Annotations.RESTART, "first");
    assertThat(until(Reason.PAUSED, "Restarting every pod").allowsEviction()).isFalse();

    annotate(Annotations.PAUSED, "false");
    until(Reason.ROLLING, "pod main-extra-0 is not ready");
    assertThat(kubernetes.restarted).as("only the pod that was not running").containsExactly(3);
    assertThat(offlinePartitions(until(result -> offlinePartitions(result) != null)))
        .contains("single-0 on brokers [3]");

    restartOperator();
    kubernetes.away.clear();
    kubernetes.leaveBudgetOpen();
    for (int i = 0; i < 4; i++) {
      until(Reason.ROLLING, "Restarting pod");
    }
    assertThat(kubernetes.restarted).as("while the budget allows an eviction").containsExactly(3);

    kubernetes.budgetFrozen = false;
    assertThat(offlinePartitions(inSync())).isNull();
    assertThat(kubernetes.restarted).containsExactlyInAnyOrder(0, 1, 2, 3).endsWith(active);
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(api.events(OperationsFixture.NAMESPACE, "main"))
                    .anyMatch(e -> e.startsWith("NoSpareReplica") && e.contains("single")));
  }

  @Test
  @Order(4)
  void aPoolIsRefusedWhileAnAssignmentNamesItThenDrainedRemovedAndUnregistered() {
    assignments = Map.of("single", List.of(List.of(3)));
    kubernetes.wanted.put("extra", 0);
    assertThat(until(Reason.SCALE_IN_REFUSED, "spec.assignment of single").replicas())
        .containsEntry("extra", 1);

    assignments = Map.of();
    until(Reason.SCALING, "Cordoning broker 3");
    restartOperator();

    assertThat(inSync().replicas()).doesNotContainKey("extra");
    kafka.awaitMetadata();
    assertThat(new LayoutReader(kafka.admin()).brokers())
        .extracting(Node::id)
        .containsExactlyInAnyOrder(0, 1, 2);
    assertThat(partitions()).noneMatch(partition -> partition.replicas().contains(3));
    assertThat(Clients.of(kafka).read("single", 1)).containsExactly("only");
  }

  @Test
  @Order(5)
  void aBrokerThatComesBackOnItsVolumeGetsItsShareInARebalance() throws Exception {
    create(new NewTopic("many", 8, (short) 2));
    kubernetes.wanted.put("extra", 1);
    annotate(Annotations.REBALANCE, "first");

    inSync();

    kafka.awaitMetadata();
    List<PlacementPartition> partitions = partitions();
    for (int broker = 0; broker < 4; broker++) {
      int id = broker;
      assertThat(partitions.stream().filter(p -> p.replicas().contains(id)).count())
          .as("of 26 replicas")
          .isBetween(6L, 7L);
      assertThat(partitions.stream().filter(p -> p.leader() == id).count())
          .as("of 12 leaders")
          .isEqualTo(3);
    }
    assertThat(Annotations.get(kubernetes.cluster(), Annotations.REBALANCE_DONE))
        .isEqualTo("first");
  }

  @Test
  @Order(6)
  void aClusterDoesNotRestWhileItsStatusCountsAReplicaThatIsBehind() {
    Duration atRest = inSync().recheckAfter();

    // Another replica could fall behind now, and the count would not show it as a change.
    countBehind(1);
    assertThat(inSync().recheckAfter()).isLessThan(atRest);

    countBehind(0);
    assertThat(inSync().recheckAfter()).isEqualTo(atRest);
  }

  @Test
  @Order(7)
  void noPodIsRestartedOnAnObservationThatNoLongerHolds() {
    int active = inSync().state().activeController();
    int due = (active + 1) % 3;
    int stopped = (active + 2) % 3;
    kubernetes.restarted.clear();
    MergePatches.annotate(
        api.client(),
        kubernetes.input().pods().pods().get("main-nodes-" + due),
        Map.of(OperationAnnotations.RESTART_DUE, "second"));
    Input input = kubernetes.input();
    Reading inSync = operations.observer().readAfresh(input.cluster(), input.pods());

    // Its pod does not show it yet.
    kafka.stop(stopped);
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(
            () ->
                operations.observer().read(input.cluster(), input.pods()).quorum().voters().stream()
                    .anyMatch(voter -> !voter.caughtUp()));
    String message = operations.run(input, inSync).activity().message();
    kafka.start(stopped);

    assertThat(message).startsWith("Waiting to restart pod main-nodes-" + due).contains("majority");
    inSync();
    assertThat(kubernetes.restarted).containsExactly(due);
  }

  @Test
  @Order(8)
  void threeControllersBecomeOne() throws Exception {
    kubernetes.wanted.put("nodes", 1);
    until(Reason.SCALE_IN_REFUSED, "replication factor of orders");
    kafka.admin().deleteTopics(List.of("orders")).all().get();

    Result result = inSync();

    assertThat(voters(result)).containsExactly(0);
    assertThat(result.replicas()).containsEntry("nodes", 1);
    assertThat(connections.controllerAdmin(kubernetes.cluster()).describeCluster().nodes().get())
        .extracting(Node::id)
        .containsExactly(0);
    assertThat(Clients.of(kafka).read("single", 1)).containsExactly("only");
  }

  private static void restartOperator() {
    if (reassignments != null) {
      reassignments.close();
    }
    reassignments = TestWiring.reassignments(operator.kube(), connections);
    var kube = operator.kube();
    var observer = new KafkaClusterObserver(connections, kube.clock());
    var events = new OperationEventRecorder(kube.events(), kube.meters(), kube.clock());
    var executor =
        new OperationExecutor(
            kube.client(),
            kube.clock(),
            kube.leadership(),
            connections,
            observer,
            budget(),
            events);
    // Ten times as fast, since a pod here has no name to wait for.
    var podNames =
        new PodNameTracker(
            kube.client(),
            Duration.ZERO,
            host -> InetAddress.getAllByName("127.0.0.1"),
            () -> System.nanoTime() * 10);
    operations =
        new OperationsPhase(
            observer,
            podNames,
            executor,
            reassignments,
            new OperationAnnotations(kube.client()),
            events);
  }

  private static DisruptionBudgetWriter budget() {
    return new DisruptionBudgetWriter(operator.kube().client(), operator.kube().events());
  }

  private static Result pass() {
    Input input = kubernetes.input();
    reassignments.reassignTopics(input.cluster(), Map.of(), assignments);
    Result result =
        operations.run(input, operations.observer().read(input.cluster(), input.pods()));
    kubernetes.render(result);
    return result;
  }

  private static Set<Integer> voters(Result result) {
    return Stream.ofNullable(result.state().quorum())
        .flatMap(quorum -> quorum.voters().stream())
        .map(Quorum.Replica::id)
        .collect(Collectors.toSet());
  }

  private static String offlinePartitions(Result result) {
    return HighAvailability.offlinePartitions(result.state()).orElse(null);
  }

  private static Result inSync() {
    return until(result -> result.activity() == null && result.allowsEviction());
  }

  private static Result until(Reason reason, String words) {
    return until(
        result ->
            result.activity() != null
                && result.activity().reason() == reason
                && result.activity().message().contains(words));
  }

  private static Result until(Predicate<Result> reached) {
    return await()
        .atMost(Duration.ofMinutes(2))
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(200))
        .until(OperationsPhaseTest::pass, reached);
  }

  private static void annotate(String key, String value) {
    api.client()
        .resource(kubernetes.cluster())
        .edit(
            cluster -> {
              cluster.getMetadata().getAnnotations().put(key, value);
              return cluster;
            });
  }

  private static void countBehind(int partitions) {
    var cluster = kubernetes.cluster();
    cluster.setStatus(
        cluster.status().withTopics(new TopicCounts(0, 3, partitions, 0), null, null, null));
    api.client().resource(cluster).updateStatus();
  }

  private static void create(NewTopic topic) throws Exception {
    kafka.admin().createTopics(List.of(topic)).all().get();
  }

  private static List<PlacementPartition> partitions() {
    LayoutReader reader = new LayoutReader(kafka.admin());
    return reader.partitions(reader.topics().values());
  }

  private static Uuid directoryOfFounder() throws Exception {
    return kafka.admin().describeMetadataQuorum().quorumInfo().get().voters().stream()
        .filter(voter -> voter.replicaId() == 0)
        .map(QuorumInfo.ReplicaState::replicaDirectoryId)
        .findFirst()
        .orElseThrow();
  }
}
