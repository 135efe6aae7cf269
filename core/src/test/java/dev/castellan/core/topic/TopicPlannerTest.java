package dev.castellan.core.topic;

import static dev.castellan.core.topic.Specs.config;
import static dev.castellan.core.topic.Specs.desired;
import static dev.castellan.core.topic.Specs.observed;
import static dev.castellan.core.topic.Specs.topic;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.model.Partition;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.topic.TopicDecision.Refuse;
import dev.castellan.core.topic.TopicDecision.Update;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicPlannerTest {
  private static final TopicState TWO_BY_TWO = topic(List.of(List.of(0, 1), List.of(1, 2)));
  private static final Tenancy TENANT = new Tenancy(false, "", null, false, false);
  private static final TopicOwnership OWNER = new TopicOwnership("id", Set.of(), Map.of());

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      partitions: 0                                   | InvalidSpec            | spec.partitions is 0
      partitions: 10001                               | InvalidSpec            | between 1 and 10000
      replicationFactor: -1                           | InvalidSpec            | spec.replicationFactor is -1
      topicName: ..                                   | InvalidSpec            | spec.topicName
      topicName: _.consumer.offsets                   | InvalidSpec            | keeps for itself
      assignment: []                                  | InvalidSpec            | has 0 partitions
      assignment: [[0], []]                           | InvalidSpec            | spec.assignment[1]
      assignment: [[0], [4294967296]]                 | InvalidSpec            | spec.assignment[1]
      assignment: [[0, 1], [2]]                       | InvalidSpec            | spec.assignment[0] has 2
      assignment: [[0], [1]], partitions: 3           | InvalidSpec            | spec.partitions is 3
      assignment: [[0], [1]], replicas: 2             | InvalidSpec            | the replication factor is 2
      assignment: [[0], [9]]                          | InvalidSpec            | node 9
      config: {min.insync.replicas: 3}                | InvalidSpec            | the replication factor is 2
      config: {leader.replication.throttled.replicas: "*"} | InvalidSpec       | spec.reassignment.throttle
      partitions: 1                                   | PartitionsCannotShrink | spec.partitions is 1 but the topic has 2
      assignment: [[0, 1]]                            | PartitionsCannotShrink | spec.assignment
      replicationFactor: 4                            | NotEnoughBrokers       | 3 brokers
      """)
  void refusesWithTheFieldAndTheCause(String spec, String reason, String words) {
    Refuse refusal =
        (Refuse) TopicPlanner.plan(desired(spec), OWNER, observed(TWO_BY_TWO, config(Map.of())));

    assertThat(refusal.reason().text()).isEqualTo(reason);
    assertThat(refusal.message()).contains(words);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      retention.ms: 6d                  | true
      retention.ms: 7d                  | false
      retention.ms: forever             | false
      retention.bytes: 1TiB             | true
      cleanup.policy: compact           | true
      cleanup.policy: [compact, delete] | true
      cleanup.policy: [delete]          | false
      segment.ms: 1s                    | false
      """)
  void adoptionNeedsApprovalOnlyWhenRecordsAreAtStake(String setting, boolean needsApproval) {
    TopicDecision decision =
        TopicPlanner.plan(
            desired("config: {" + setting + "}"),
            TopicOwnership.NONE,
            observed(TWO_BY_TWO, config(Map.of())));

    assertThat(decision).isInstanceOf(needsApproval ? Refuse.class : Update.class);
  }

  @ParameterizedTest
  @CsvSource({
    "min.compaction.lag.ms, compact, true",
    "delete.retention.ms, compact, true",
    "min.compaction.lag.ms, delete, false"
  })
  void compactingSoonerNeedsApprovalToo(String key, String policy, boolean needsApproval) {
    TopicDecision decision =
        TopicPlanner.plan(
            desired("config: {" + key + ": 0}"),
            TopicOwnership.NONE,
            observed(TWO_BY_TWO, config(Map.of(key, "86400000", "cleanup.policy", policy))));

    assertThat(decision).isInstanceOf(needsApproval ? Refuse.class : Update.class);
  }

  @ParameterizedTest
  @CsvSource({"retention.ms, true, false", "retention.ms, false, true", "segment.ms, true, true"})
  void aCreationThatWasCutShortTakesALaterEditWithoutApproval(
      String markedKey, boolean edited, boolean needsApproval) {
    TopicDecision decision =
        TopicPlanner.plan(
            desired("config: {retention.ms: 1h}"),
            new TopicOwnership(
                null, Set.of(markedKey), Map.of(), true, edited, TopicHistory.NONE, false),
            observed(TWO_BY_TWO, config(Map.of("retention.ms", "86400000"))));

    assertThat(decision).isInstanceOf(needsApproval ? Refuse.class : Update.class);
  }

  @Test
  void theMinimumIsrWaitsForTheCopiesThatItNeeds() {
    DesiredTopic desired = desired("replicationFactor: 3, config: {min.insync.replicas: 2}");

    Update before =
        (Update)
            TopicPlanner.plan(
                desired, OWNER, observed(topic(List.of(List.of(0))), config(Map.of())));
    Update after =
        (Update)
            TopicPlanner.plan(
                desired,
                OWNER,
                observed(
                    topic(List.of(List.of(0, 1, 2))), config(Map.of("min.insync.replicas", "1"))));

    assertThat(before.changes())
        .containsExactly(
            "set min.insync.replicas to 1 (was 2)", "change the replication factor to 3");
    assertThat(after.changes()).containsExactly("set min.insync.replicas to 2 (was 1)");
  }

  @Test
  void aPlanNamesEveryPartitionOfATopicThatIsMadeInTwoSteps() {
    assertThat(
            TopicPlanner.plan(
                    desired("partitions: 10000"),
                    TopicOwnership.NONE,
                    observed(null, config(Map.of())))
                .changes())
        .singleElement()
        .asString()
        .contains("10000 partitions");
  }

  @Test
  void aMoveThatSomeoneElseStartedIsNoDifference() {
    TopicState rebalancing =
        new TopicState(
            "orders",
            "id",
            List.of(
                new Partition(
                    0, 0, List.of(2, 1, 0), List.of(0, 1), null, List.of(2), List.of(0))));

    assertThat(
            TopicPlanner.plan(
                desired("replicationFactor: 2"), OWNER, observed(rebalancing, config(Map.of()))))
        .isInstanceOf(TopicDecision.Keep.class);
  }

  @Test
  void onlyTheClustersOwnNamespaceLearnsWhoClosedATopic() {
    Marker.Closed closed =
        new Marker.Closed("orders", "id", "payroll", "orders", Instant.EPOCH, Instant.EPOCH, false);

    assertThat(TopicRefusals.nameTaken(desired(""), seenBy(TENANT, closed)).message())
        .contains("deleted from another namespace")
        .doesNotContain("payroll");
    assertThat(TopicRefusals.nameTaken(desired(""), seenBy(Tenancy.HOME, closed)).message())
        .contains("deleted from namespace payroll");
  }

  @ParameterizedTest
  @CsvSource({
    "false, payroll,  Another namespace's KafkaRestore",
    "false, kafka-eu, Another namespace's KafkaRestore",
    "false, kafka,    KafkaRestore kafka/monday",
    "true,  payroll,  KafkaRestore payroll/monday"
  })
  void aTenantLearnsOnlyTheNamesOfItsOwnRestores(boolean home, String namespace, String named) {
    var restore =
        new Marker.Restoring("orders", namespace, "monday", "u", "id", Set.of(), Map.of());
    TopicPlanningInput observed = seenBy(home ? Tenancy.HOME : TENANT, null);

    assertThat(TopicRefusals.restoring(restore, desired(""), observed).message())
        .startsWith(named + " writes to the topic.");
  }

  private static TopicPlanningInput seenBy(Tenancy tenancy, Marker.Closed closed) {
    return new TopicPlanningInput(
        TWO_BY_TWO, config(Map.of()), null, closed, Specs.BROKERS, Specs.DEFAULTS, tenancy, 0);
  }

  @Test
  void aLoweredLimitStopsOnlyGrowth() {
    TopicPlanningInput overLimit =
        new TopicPlanningInput(
            TWO_BY_TWO,
            config(Map.of()),
            null,
            null,
            Specs.BROKERS,
            Specs.DEFAULTS,
            new Tenancy(false, "", 1, false, false),
            10);

    assertThat(TopicPlanner.plan(desired("config: {segment.ms: 1h}"), OWNER, overLimit))
        .isInstanceOf(Update.class);
    assertThat(TopicPlanner.plan(desired("partitions: 3"), OWNER, overLimit))
        .isInstanceOf(Refuse.class);
    assertThat(TopicPlanner.plan(desired(""), TopicOwnership.NONE, overLimit))
        .isInstanceOf(Refuse.class);
  }
}
