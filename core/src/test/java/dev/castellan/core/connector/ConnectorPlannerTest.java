package dev.castellan.core.connector;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.connector.ConnectorAction.Apply;
import dev.castellan.core.connector.ConnectorAction.Delete;
import dev.castellan.core.connector.ConnectorAction.RefuseReset;
import dev.castellan.core.connector.ConnectorAction.Release;
import dev.castellan.core.connector.ConnectorAction.ResetOffsets;
import dev.castellan.core.connector.ConnectorAction.RestartFailed;
import dev.castellan.core.connector.ConnectorAction.RestartWithoutTopics;
import dev.castellan.core.connector.ConnectorAction.SaveOffsets;
import dev.castellan.core.connector.ConnectorAction.SetState;
import dev.castellan.core.connector.ConnectorAction.StartSink;
import dev.castellan.core.connector.ObservedConnector.Instance;
import dev.castellan.core.connector.SinkOffsets.Offset;
import dev.castellan.crds.Reason;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.connector.KafkaConnectorSpec.State;
import dev.castellan.crds.connector.KafkaConnectorStatus.ConfigError;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectorPlannerTest {
  private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
  private static final Map<String, String> CONFIG = Map.of("name", "orders");
  private static final Map<String, String> CHANGED = Map.of("topic", "other");
  private static final List<ConfigError> ERRORS = List.of(new ConfigError("spec.config[a]", "No"));

  private KafkaConnector resource = Connectors.of("");
  private DesiredConfig desired = new DesiredConfig.Complete(CONFIG);
  private ObservedConnector live = live("RUNNING", "RUNNING");
  private ConnectorHistory history = ConnectorHistory.NONE;
  private Set<String> deletedTopics = Set.of();
  private Instant now = START;

  @Test
  void aMissingOrDifferentConfigIsAppliedAndAnEqualOneIsLeft() {
    assertThat(plan()).isEmpty();
    assertThat(reason()).isEqualTo(Reason.IN_SYNC);

    desired = new DesiredConfig.Complete(CHANGED);
    assertThat(plan()).contains(new Apply(CHANGED));
    live = null;
    assertThat(plan()).contains(new Apply(CHANGED));
    assertThat(reason()).isEqualTo(Reason.UPDATING);
  }

  @Test
  void theStateFromBeforeAChangeIsNeitherActedOnNorReady() {
    history = history.applied(now);
    assertThat(reason()).isEqualTo(Reason.WAITING_FOR_TASKS);
    live = null;
    assertThat(plan()).isEmpty();
  }

  @Test
  void aConnectorWithoutTasksIsReadyOnlyOnceItHasHadTimeToMakeThem() {
    live = live("RUNNING");
    history = history.applied(now);
    now = START.plusSeconds(5);
    assertThat(reason()).isEqualTo(Reason.WAITING_FOR_TASKS);
    now = START.plusSeconds(15);
    assertThat(reason()).isEqualTo(Reason.IN_SYNC);
  }

  @Test
  void aRefusedConfigIsValidatedAgainLaterAndAnotherAtOnce() {
    desired = new DesiredConfig.Complete(CHANGED);
    history = history.refused(CHANGED, ERRORS, now).refused(CHANGED, ERRORS, now);
    now = START.plusSeconds(9);
    assertThat(plan()).isEmpty();
    now = START.plusSeconds(10);
    assertThat(plan()).contains(new Apply(CHANGED));
    assertThat(ConnectorHealth.of(seen()).message()).startsWith("spec.config[a]: No. Until then");

    now = START;
    desired = new DesiredConfig.Complete(Map.of());
    assertThat(plan()).contains(new Apply(Map.of()));
    assertThat(ConnectorHealth.errors(seen())).isEmpty();
  }

  @Test
  void anInvalidSpecCanBeStoppedButDoesNotResumeOnItsEarlierConfig() {
    desired = new DesiredConfig.Invalid(ERRORS);
    resource = Connectors.of("state: stopped");
    assertThat(plan()).contains(new SetState(State.STOPPED));

    resource = Connectors.of("");
    live = live("STOPPED");
    assertThat(plan()).isEmpty();
    desired = new DesiredConfig.Complete(CHANGED);
    assertThat(plan()).contains(new Apply(CHANGED));
    desired = new DesiredConfig.Complete(CONFIG);
    assertThat(plan()).contains(new SetState(State.RUNNING));
  }

  @Test
  void aStateIsSentAgainIfConnectShowsAnotherButNotBecauseOfAFailure() {
    resource = Connectors.of("state: paused");
    history = history.sent(State.PAUSED, now);
    now = START.plusSeconds(5);
    assertThat(plan()).isEmpty();
    now = START.plusSeconds(10);
    assertThat(plan()).contains(new SetState(State.PAUSED));
    live = live("FAILED");
    assertThat(plan()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"0, 5", "1, 10", "2, 20", "5, 160", "6, 300", "2000000000, 300"})
  void aFailureIsRestartedAfterADelayThatGrows(int restarts, int seconds) {
    resource = Connectors.of("", "", "restarts: {count: %d, last: x}".formatted(restarts));
    live = live("RUNNING", "RUNNING", "FAILED");
    history = history.seen(live, now);

    now = START.plusSeconds(seconds - 1);
    assertThat(plan()).isEmpty();
    assertThat(reason()).isEqualTo(Reason.CONNECTOR_FAILED);
    now = START.plusSeconds(seconds);
    assertThat(plan()).contains(new RestartFailed("Task 1 failed: IOException: not [hidden]."));
  }

  @Test
  void aDeletionStopsTheTasksFirstButNotForEver() {
    resource = Connectors.of("deletionTimestamp: '" + START + "'", "", "");
    assertThat(plan()).contains(new SetState(State.STOPPED));
    live = live("STOPPED", "RUNNING");
    assertThat(plan()).isEmpty();
    live = live("STOPPED");
    assertThat(plan()).contains(new Delete());

    live = live("UNASSIGNED", "UNASSIGNED");
    now = START.plusSeconds(31);
    assertThat(plan()).contains(new Delete());
    live = null;
    assertThat(plan()).contains(new Release());
  }

  @Test
  void aSinksOffsetsAreSavedOnceAfterEachStop() {
    resource = Connectors.of("state: stopped");
    live = sink("STOPPED", "RUNNING");
    assertThat(plan()).isEmpty();
    live = sink("STOPPED");
    assertThat(plan()).contains(new SaveOffsets("connect-orders"));
    history = history.savedOffsets();
    assertThat(plan()).isEmpty();

    history = history.sent(State.STOPPED, now);
    now = START.plusSeconds(5);
    assertThat(plan()).contains(new SaveOffsets("connect-orders"));
  }

  @Test
  void aSinkIsDeletedOnceItsOffsetsAreSavedOrThatHasLongFailed() {
    resource = Connectors.of("deletionTimestamp: '" + START + "'", "", "");
    live = sink("STOPPED");
    assertThat(plan()).contains(new SaveOffsets("connect-orders"));
    history = history.savedOffsets();
    assertThat(plan()).contains(new Delete());

    history = history.callFailed("Not authorized", now);
    now = START.plusSeconds(299);
    assertThat(plan()).contains(new SaveOffsets("connect-orders"));
    now = START.plusSeconds(300);
    assertThat(plan()).contains(new Delete());
  }

  @Test
  void aSinkGetsItsOffsetsBackOnlyWhenItLeavesTheStoppedState() {
    live = sink("PAUSED", "PAUSED");
    assertThat(plan()).contains(new SetState(State.RUNNING));
    live = sink("PAUSED");
    assertThat(plan()).contains(new SetState(State.STOPPED));
    live = sink("STOPPED");
    assertThat(plan()).contains(new StartSink("connect-orders", State.RUNNING));

    resource = Connectors.of("state: paused");
    live = sink("UNASSIGNED");
    history = history.sent(State.STOPPED, now);
    now = START.plusSeconds(5);
    assertThat(plan()).contains(new StartSink("connect-orders", State.PAUSED));
  }

  @Test
  void aSavedOffsetIsPutBackOnlyWhereItsOwnGroupHasNoneOnTheSameTopic() {
    var lost = new Offset("a", "a1", 0, 7);
    var overtaken = new Offset("a", "a1", 1, 7);
    var recreated = new Offset("b", "b1", 0, 7);
    var deleted = new Offset("c", "c1", 0, 7);
    var saved = new SinkOffsets("g", List.of(lost, overtaken, recreated, deleted));
    Map<String, String> ids = Map.of("a", "a1", "b", "b2");

    assertThat(saved.missingFrom(new SinkOffsets("g", List.of(new Offset("a", "a1", 1, 9))), ids))
        .containsExactly(lost);
    assertThat(saved.missingFrom(new SinkOffsets("other", List.of()), ids)).isEmpty();
  }

  @Test
  void offsetsAreResetOnceAndOnlyAfterTheTasksHaveGone() {
    resource = Connectors.of(reset("u1/3/a"), "state: stopped", "");
    live = live("STOPPED", "RUNNING");
    assertThat(plan()).isEmpty();
    live = live("STOPPED");
    assertThat(plan()).contains(new ResetOffsets("u1/3/a"));

    resource = Connectors.of(reset("u1/3/a"), "state: stopped", "offsetsReset: {request: u1/3/a}");
    assertThat(plan()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"u0/3/a, stopped", "u1/2/a, stopped", "u1/33/a, stopped", "u1/3/a, running"})
  void aResetForAnotherResourceOrGenerationOrARunningConnectorIsRefused(
      String request, String state) {
    resource = Connectors.of(reset(request), "state: " + state, "");
    live = live(resource.getSpec().targetState().name());

    assertThat(plan()).containsInstanceOf(RefuseReset.class);
  }

  @Test
  void aSourceThatHasWrittenToADeletedTopicIsRestarted() {
    deletedTopics = Set.of("other");
    assertThat(plan()).isEmpty();
    deletedTopics = Set.of("orders", "other");
    assertThat(plan()).contains(new RestartWithoutTopics(List.of("orders")));
    assertThat(ConnectorTopics.of(seen(), live)).isEmpty();
  }

  @Test
  void thePausedAnnotationHoldsEveryChange() {
    resource = Connectors.of("annotations: {castellan.dev/paused: 'true'}", "", "");
    assertThat(reason()).isEqualTo(Reason.IN_SYNC);
    live = null;
    assertThat(plan()).isEmpty();
    assertThat(reason()).isEqualTo(Reason.PAUSED);
  }

  private static String reset(String request) {
    return "annotations: {castellan.dev/reset-offsets: " + request + "}";
  }

  private static ObservedConnector live(String state, String... tasks) {
    return observed("source", state, tasks);
  }

  private static ObservedConnector sink(String state, String... tasks) {
    return observed("sink", state, tasks);
  }

  private static ObservedConnector observed(String type, String state, String... tasks) {
    String trace = "java.io.IOException: not hunter2";
    return new ObservedConnector(
        CONFIG,
        type,
        new Instance(0, state, "", trace),
        IntStream.range(0, tasks.length)
            .mapToObj(i -> new Instance(i, tasks[i], "", trace))
            .toList(),
        Set.of("orders"));
  }

  private ConnectorSnapshot seen() {
    return new ConnectorSnapshot(
        resource,
        resource.status(),
        desired,
        live,
        history.seen(live, now),
        deletedTopics,
        new FailureText(List.of("hunter2")),
        now);
  }

  private Optional<ConnectorAction> plan() {
    return ConnectorPlanner.plan(seen());
  }

  private Reason reason() {
    return ConnectorHealth.of(seen()).reason();
  }
}
