package dev.castellan.operator.topic;

import static dev.castellan.operator.topic.TopicRig.eventually;
import static java.util.function.Predicate.not;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.broker.testing.FreePorts;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.topic.TopicDecision;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.crds.topic.KafkaTopicStatus.PartitionState;
import dev.castellan.operator.kafka.TopicWriter;
import dev.castellan.operator.kafka.client.KafkaFutures;
import dev.castellan.operator.kafka.guard.MarkerCache;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreatePartitionsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsResult;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.internals.KafkaFutureImpl;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Topics while brokers, clusters and the operator come and go. The cases disturb each other, so
 * they run in turn.
 */
class TopicDisruptionTest {
  private static final Duration TWO_READINGS = Duration.ofSeconds(5);
  private static final AtomicInteger STALE_ANSWERS = new AtomicInteger();
  private static volatile String hiddenByLag = "";
  private static volatile boolean cutOff;

  private static EmbeddedKafka kafka;
  private static TopicRig rig;
  private static KafkaTools tools;

  @BeforeAll
  static void start() {
    kafka =
        EmbeddedKafka.builder()
            .nodes(3)
            .dedicatedController()
            .racks("east", "east", "west")
            .start();
    tools = new KafkaTools(kafka.admin());
    rig = new TopicRig(kafka, TopicDisruptionTest::lagging);
    rig.cluster("kafka", "main", "reassignment: {throttle: 10KiB}");
  }

  @AfterAll
  static void stop() throws Exception {
    rig.close();
    kafka.close();
  }

  @Test
  void statusFollowsAStoppedBrokerAndAFactorTooHighHealsWhenItIsBack() {
    TopicResource spare =
        rig.topic("spare")
            .apply("assignment: [[0, 1, 2], [2, 0, 1]], config: {min.insync.replicas: 2}");
    TopicResource tight =
        rig.topic("tight").apply("assignment: [[1, 2]], config: {min.insync.replicas: 2}");
    TopicResource alone = rig.topic("alone").apply("assignment: [[0], [2]]");
    List.of(spare, tight, alone).forEach(TopicResource::awaitReady);

    kafka.stop(2);
    try {
      spare.awaitStatus(
          status ->
              assertThat(status.partitionStates())
                  .extracting(PartitionState::isr)
                  .containsOnly(List.of(0, 1)));
      assertThat(spare.awaitReady().underReplicatedPartitions()).isEqualTo(2);
      assertThat(spare.status().partitionStates())
          .extracting(PartitionState::leader)
          .containsOnly(0);
      tight.awaitReason("UnderMinIsr");
      assertThat(tight.status().partitionStates().get(0).elr()).containsExactly(2);
      alone.awaitReason("PartitionsOffline", "partition 1");
      assertThat(alone.status().partitionStates())
          .extracting(PartitionState::partition)
          .containsExactly(1, 0);
      eventually()
          .untilAsserted(
              () ->
                  assertThat(rig.clusterStatus("kafka", "main").topics().offlinePartitions())
                      .isPositive());

      KafkaFutures.await(kafka.admin().unregisterBroker(2).all());
      rig.topic("hopeful").apply("replicationFactor: 3").awaitReason("NotEnoughBrokers", "3", "2");
    } finally {
      kafka.start(2);
    }

    List.of(spare, tight, alone).forEach(TopicResource::awaitReady);
    assertThat(rig.topic("hopeful").awaitReady().replicationFactor()).isEqualTo(3);
  }

  @Test
  void aBrokerThatLagsNeverMakesATopicLost() throws Exception {
    TopicResource topic = rig.topic("behind").apply("");
    topic.awaitReady();
    rig.stop();

    hiddenByLag = "behind";
    rig.start();
    eventually()
        .until(
            () -> {
              assertThat(topic.ready().orElseThrow().reason()).isNotEqualTo("TopicLost");
              return STALE_ANSWERS.get() > 8;
            });
    hiddenByLag = "";

    topic.awaitReady();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDeletionWaitsForKafkaEvenIfStatusNeverShowedTheTopic(boolean restart) throws Exception {
    TopicResource topic = rig.topic("unreported-" + restart);
    eventually().until(() -> rig.clusterStatus("kafka", "main").topics() != null);
    AtomicBoolean statusRefused = new AtomicBoolean(true);
    rig.api.fail(request -> statusRefused.get() && request.contains(topic.name() + "/status"));
    topic.apply("").awaitEvent("Created");

    cutOff = true;
    try {
      if (restart) {
        rig.stop();
        topic.delete();
        statusRefused.set(false);
        rig.start();
        topic.awaitReason("ClusterUnavailable", "The deletion waits");
      } else {
        topic.delete();
        eventually()
            .failFast(() -> topic.handle().get() == null)
            .until(
                () -> rig.kube().status().latest(topic.handle().require()).toString(),
                status -> status.contains("The deletion waits"));
      }
    } finally {
      cutOff = false;
      statusRefused.set(false);
    }

    topic.awaitGone();
    tools.awaitAbsent(topic.name());
  }

  @Test
  void aThrottledMoveShowsProgressSurvivesARestartAndTurnsBack() throws Exception {
    TopicResource topic = rig.topic("heavy").apply("assignment: [[0]]");
    topic.awaitReady();
    Clients.of(kafka)
        .write("heavy", Collections.nCopies(40, "x".repeat(500_000)).toArray(String[]::new));

    topic.apply("replicationFactor: 2").awaitReason("Reassigning");
    topic.awaitStatus(
        status ->
            assertThat(status.reassignment()).isEqualTo(new KafkaTopicStatus.Reassignment(1, 1)));
    assertThat(tools.replicas("heavy"))
        .as("the second copy goes to the other rack")
        .containsExactly(List.of(0, 2));
    assertThat(tools.overrides("heavy")).containsKey("follower.replication.throttled.replicas");

    rig.stop();
    rig.start();
    assertThat(topic.apply("replicationFactor: 1").awaitReady().reassignment()).isNull();
    assertThat(tools.replicas("heavy")).containsExactly(List.of(0));
    tools.awaitOverrides("heavy", Map.of());

    topic.apply("replicationFactor: 2").awaitReason("Reassigning");
    rig.stop();
    rig.cluster("kafka", "main", "reassignment: {throttle: 1GiB}");
    rig.start();
    assertThat(topic.awaitReady().replicationFactor()).isEqualTo(2);
    tools.awaitOverrides("heavy", Map.of());
    rig.cluster("kafka", "main", "reassignment: {throttle: 10KiB}");
  }

  @Test
  void resourcesFromABackupFindTheirTopicsAndRememberTheirKeys() throws Exception {
    TopicResource topic =
        rig.topic("backed-up").apply("config: {retention.ms: 1d, segment.ms: 1h}");
    String id = topic.awaitReady().topicId();
    eventually().untilAsserted(() -> assertThat(owner("backed-up").topicId()).isEqualTo(id));
    rig.stop();
    topic
        .handle()
        .patch(
            PatchContext.of(PatchType.JSON),
            "[{\"op\": \"remove\", \"path\": \"/metadata/finalizers\"}]");
    topic.delete().awaitGone();

    TopicResource rival = rig.topic("a-rival").apply("topicName: backed-up");
    topic.apply("config: {retention.ms: 1d}");
    rig.start();

    assertThat(topic.awaitReady().topicId()).isEqualTo(id);
    tools.awaitOverrides("backed-up", Map.of("retention.ms", "86400000"));
    rival.awaitReason("NameConflict");
  }

  @Test
  void neitherABadTopicNorADeadClusterHoldsUpAHundredOthers() {
    rig.api.createNamespace("elsewhere", Map.of());
    TopicResource early = rig.topic("elsewhere", "early").apply("");
    early.awaitReason("ClusterNotFound");
    rig.cluster(
        "elsewhere",
        "dead",
        "external: {bootstrapServers: \"127.0.0.1:%d\"}".formatted(FreePorts.next()));
    eventually().until(() -> !early.handle().require().getFinalizers().isEmpty());
    rig.cluster(
        "elsewhere",
        "dead-too",
        "external: {bootstrapServers: \"127.0.0.1:%d\"}".formatted(FreePorts.next()));
    rig.topic("elsewhere", "undecided").apply("").awaitReason("InvalidSpec", "dead, dead-too");

    List<TopicResource> burst =
        IntStream.rangeClosed(0, 100)
            .mapToObj(
                i ->
                    rig.topic("burst-" + i)
                        .apply(i == 50 ? "config: {remote.storage.enable: true}" : "partitions: 1"))
            .toList();

    burst.forEach(
        topic -> topic.awaitReason(topic.name().equals("burst-50") ? "InvalidSpec" : "InSync"));
    Map<String, Long> writes =
        rig.api.writes().stream()
            .filter(line -> line.contains("/burst-"))
            .collect(Collectors.groupingBy(line -> line, Collectors.counting()));
    // A machine so slow that leaders take seconds earns a topic two interim statuses.
    writes.forEach(
        (line, count) ->
            assertThat(count).as(line).isLessThanOrEqualTo(line.contains("/status") ? 3 : 1));
    early.awaitReason("ClusterUnavailable", "elsewhere/dead");
    early.delete().awaitGone();
    // A refused topic is tried again now and then, and has an owner marker during each try.
    rig.topic("burst-50").delete().awaitGone();
    rig.topic("elsewhere", "undecided").delete().awaitGone();
    rig.api.client().resources(KafkaCluster.class).inNamespace("elsewhere").delete();
  }

  @Test
  void idlenessTrafficAndARestartWriteNothing() throws Exception {
    rig.topic("busy")
        .apply(
            "partitions: 2, replicationFactor: 2, config: {min.cleanable.dirty.ratio: 0, cleanup.policy: [delete]}")
        .awaitReady();
    Clients reader = Clients.of(kafka).with("group.id", "steady");
    reader.write("busy", "first");
    reader.read("busy", 1);
    rig.topic("busy").awaitStatus(status -> assertThat(status.consumerGroups()).hasSize(1));
    Written before = awaitQuiet();

    rig.stop();
    rig.start();
    await()
        .during(TWO_READINGS.plusSeconds(2))
        .atMost(Duration.ofSeconds(90))
        .pollInSameThread()
        .failFast(() -> assertThat(everythingWritten().since(before)).isEmpty())
        .until(
            () -> {
              reader.write("busy", "more");
              return reader.read("busy", 1).contains("more");
            });
  }

  @Test
  void aPausedClusterPausesItsTopics() {
    TopicResource topic = rig.topic("under-a-pause").apply("");
    topic.awaitReady();
    pauseCluster(true);
    try {
      topic.awaitStatus(
          status -> assertThat(status.conditions().get(0).message()).contains("paused"));
      topic.apply("config: {retention.ms: 1h}").awaitReason("Paused", "KafkaCluster");
      assertThat(tools.overrides("under-a-pause")).isEmpty();
    } finally {
      pauseCluster(false);
    }
    tools.awaitOverrides("under-a-pause", Map.of("retention.ms", "3600000"));
  }

  @Test
  void aFinalizerPatchThatIsRefusedIsTriedAgain() {
    AtomicInteger patches = new AtomicInteger();
    rig.api.fail(
        request ->
            request.startsWith("PATCH")
                && request.endsWith("/vetoed")
                && patches.incrementAndGet() % 2 == 1,
        403);
    TopicResource topic = rig.topic("vetoed").apply("");

    topic.awaitReady();
    topic.delete().awaitGone();

    assertThat(patches).hasValueGreaterThanOrEqualTo(4);
  }

  @Test
  void aRequestPastKafkasLimitIsSplit() {
    Map<String, TopicDecision.Growth> growths = new HashMap<>();
    for (String name : List.of("wide-a", "wide-b", "wide-c")) {
      tools.create(name, 1, 1, Map.of());
      growths.put(name, new TopicDecision.Growth(1, 4_000, null));
    }
    Map<String, NewPartitions> whole =
        growths.keySet().stream()
            .collect(Collectors.toMap(name -> name, name -> NewPartitions.increaseTo(4_000)));

    assertThat(
            KafkaFutures.failures(
                kafka
                    .admin()
                    .createPartitions(whole, new CreatePartitionsOptions().validateOnly(true))
                    .values()))
        .isNotEmpty();
    assertThat(new TopicWriter(kafka.admin()).grow(growths, true)).isEmpty();
  }

  private static void pauseCluster(boolean paused) {
    rig.api
        .client()
        .resources(KafkaCluster.class)
        .inNamespace("kafka")
        .withName("main")
        .patch(
            PatchContext.of(PatchType.JSON),
            "[{\"op\": \"add\", \"path\": \"/metadata/annotations\", \"value\": {\"%s\": \"%s\"}}]"
                .formatted(Annotations.PAUSED, paused));
  }

  private static Written awaitQuiet() {
    AtomicReference<Written> last = new AtomicReference<>();
    eventually()
        .during(TWO_READINGS)
        .until(
            () -> {
              Written now = everythingWritten();
              return now.equals(last.getAndSet(now)) && rig.kube().writes().size() == 0;
            });
    return last.get();
  }

  /**
   * Every change in Kafka other than a marker is also an Event, and so a write to the API server.
   */
  private record Written(List<String> requests, Set<Object> owners) {
    List<String> since(Written before) {
      return Stream.of(
              requests.stream().skip(before.requests.size()),
              owners.stream().filter(not(before.owners::contains)).map(one -> "added " + one),
              before.owners.stream().filter(not(owners::contains)).map(one -> "removed " + one))
          .flatMap(changes -> changes)
          .toList();
    }
  }

  private static Written everythingWritten() {
    return new Written(
        rig.api.writes(),
        MarkerCache.read(kafka.admin()).records().stream()
            .filter(stored -> stored.marker() instanceof Marker.Owner)
            .collect(Collectors.toSet()));
  }

  private static Marker.Owner owner(String topic) {
    MarkerCache markers = MarkerCache.inKafka(kafka::admin);
    markers.refresh();
    return markers.current().owner(topic);
  }

  /**
   * A real broker cannot be made to lag at will, so this one denies a topic that the controller
   * has.
   */
  private static Admin lagging(Admin real) {
    return (Admin)
        Proxy.newProxyInstance(
            Admin.class.getClassLoader(),
            new Class<?>[] {Admin.class},
            (proxy, method, arguments) -> {
              if (cutOff) {
                throw new TimeoutException("Timed out waiting to send the call.");
              }
              Object result = method.invoke(real, arguments);
              String hidden = hiddenByLag;
              if (!(result instanceof DescribeTopicsResult described)
                  || described.topicNameValues() == null
                  || !described.topicNameValues().containsKey(hidden)) {
                return result;
              }
              STALE_ANSWERS.incrementAndGet();
              KafkaFutureImpl<TopicDescription> unknown = new KafkaFutureImpl<>();
              unknown.completeExceptionally(new UnknownTopicOrPartitionException());
              Map<String, KafkaFuture<TopicDescription>> answers =
                  new HashMap<>(described.topicNameValues());
              answers.put(hidden, unknown);
              return new DescribeTopicsResult(null, answers) {};
            });
  }
}
