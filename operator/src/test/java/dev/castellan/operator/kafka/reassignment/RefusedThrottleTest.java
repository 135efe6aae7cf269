package dev.castellan.operator.kafka.reassignment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.placement.PlacementGoal;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.reassignment.ReassignmentService.Progress;
import dev.castellan.operator.kafka.reassignment.ReassignmentService.Request;
import dev.castellan.operator.testing.DirectConnections;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.TestOperator;
import dev.castellan.operator.testing.TestWiring;
import dev.castellan.operator.topic.TopicResource;
import dev.castellan.operator.topic.TopicRig;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.AlterConfigPolicy;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A Kafka that someone else runs, and that allows no throttle. */
class RefusedThrottleTest {
  private static final AtomicInteger REFUSED = new AtomicInteger();
  private static volatile ConfigResource.Type closed;
  private static EmbeddedKafka kafka;

  /** Refuses every change to one kind of resource. */
  public static final class Policy implements AlterConfigPolicy {
    @Override
    public void validate(RequestMetadata request) {
      if (request.resource().type() == closed) {
        REFUSED.incrementAndGet();
        throw new PolicyViolationException("not on this plan");
      }
    }

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
  }

  @BeforeAll
  static void start() {
    kafka =
        EmbeddedKafka.builder()
            .nodes(2)
            .withoutGuard()
            .setting("alter.config.policy.class.name", Policy.class.getName())
            .start();
  }

  @AfterAll
  static void stop() {
    kafka.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"BROKER", "TOPIC"})
  void theMoveStallsAfterOneAttemptAndEndsWithNoThrottle(ConfigResource.Type type)
      throws Exception {
    String topic = "refused-at-" + type;
    Uuid id =
        kafka
            .admin()
            .createTopics(List.of(new NewTopic(topic, Map.of(0, List.of(0)))))
            .topicId(topic)
            .get();
    Clients.of(kafka).write(topic, "a", "b", "c");
    Map<String, Request> requests =
        new HashMap<>(Map.of(topic, new Request(id, new PlacementGoal.Factor(2))));
    closed = type;
    REFUSED.set(0);
    try (MockApi api = new MockApi();
        TestOperator operator = new TestOperator(api);
        DirectConnections connections = new DirectConnections(kafka);
        ReassignmentControllers reassignments =
            TestWiring.reassignments(operator.kube(), connections)) {
      KafkaCluster throttled = cluster(api, "50MiB");
      Progress stall =
          patiently()
              .until(
                  () -> reassignments.reassignTopics(throttled, requests, Map.of()).get(topic),
                  Progress::stalled);
      assertThat(stall.waitingFor())
          .contains("not on this plan", "spec.reassignment.throttle: none");

      // Other work makes the executor plan again, and its report shows that it has.
      Uuid other =
          kafka
              .admin()
              .createTopics(List.of(new NewTopic(topic + "-other", 1, (short) 1)))
              .topicId(topic + "-other")
              .get();
      requests.put(topic + "-other", new Request(other, new PlacementGoal.Factor(1)));
      patiently()
          .until(
              () ->
                  reassignments
                      .reassignTopics(throttled, requests, Map.of())
                      .get(topic + "-other")
                      .done());
      assertThat(reassignments.reassignTopics(throttled, requests, Map.of()).get(topic))
          .isEqualTo(stall);
      patiently()
          .until(
              () ->
                  new KafkaAdmin(kafka.admin()).clusterDefaults().get(ReplicationThrottles.MARK)
                      == null);

      KafkaCluster unthrottled = cluster(api, "none");
      patiently()
          .until(
              () ->
                  reassignments.reassignTopics(unthrottled, requests, Map.of()).get(topic).done());
    }
    assertThat(REFUSED).hasValue(1);
    patiently()
        .until(
            () ->
                new LayoutReader(kafka.admin()).partitions(List.of(id)).get(0).state().isr().size()
                    == 2);
    assertThat(Clients.of(kafka).read(topic, 3)).containsExactly("a", "b", "c");
  }

  @Test
  void aKafkaTopicShowsTheStallAndCanStillBeReleased() throws Exception {
    closed = ConfigResource.Type.BROKER;
    try (TopicRig rig = new TopicRig(null)) {
      cluster(rig.api, "50MiB");
      TopicResource topic =
          rig.topic("stalled").apply("replicationFactor: 1, deletionPolicy: Retain");
      topic.awaitReady();
      Clients.of(kafka).write("stalled", "a");

      topic
          .apply("replicationFactor: 2, deletionPolicy: Retain, config: {min.insync.replicas: 2}")
          .awaitReason("NotSupported", "not on this plan", "throttle: none");
      topic.delete().awaitGone();

      assertThat(Clients.of(kafka).read("stalled", 1)).containsExactly("a");
    }
  }

  private static KafkaCluster cluster(MockApi api, String throttle) {
    return api.apply(
        KafkaCluster.class,
        "--- {apiVersion: castellan.dev/v1, kind: KafkaCluster, metadata: {name: main, namespace: kafka}, spec: {external: {bootstrapServers: '%s'}, reassignment: {throttle: %s}}}"
            .formatted(kafka.bootstrapServers(), throttle));
  }

  private static ConditionFactory patiently() {
    return await().atMost(Duration.ofSeconds(90));
  }
}
