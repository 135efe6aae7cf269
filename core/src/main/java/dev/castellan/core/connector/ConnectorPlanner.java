package dev.castellan.core.connector;

import dev.castellan.core.text.PrintableText;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.connector.KafkaConnectorSpec.State;
import dev.castellan.crds.connector.KafkaConnectorStatus.OffsetsReset;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Picks the next action that brings a connector to its spec. */
public final class ConnectorPlanner {
  /** How long Connect gets to carry out a request before that is sent again. */
  private static final Duration REPEAT = Duration.ofSeconds(10);

  /** How long a deletion waits for the tasks to stop. */
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(30);

  /** How long a deletion tries to save a sink's offsets. It may never be let into its group. */
  private static final Duration SAVE_TIMEOUT = Duration.ofMinutes(5);

  private static final Set<String> TARGET_STATES =
      Set.of(ObservedConnector.RUNNING, ObservedConnector.PAUSED, ObservedConnector.STOPPED);

  private ConnectorPlanner() {}

  /** Empty if there is nothing to do for now. */
  public static Optional<ConnectorAction> plan(ConnectorSnapshot seen) {
    return Annotations.isTrue(seen.resource(), Annotations.PAUSED)
        ? Optional.empty()
        : unlessPaused(seen);
  }

  static Optional<ConnectorAction> unlessPaused(ConnectorSnapshot seen) {
    if (seen.isSettling()) {
      return Optional.empty();
    }
    ObservedConnector live = seen.live();
    if (seen.resource().isMarkedForDeletion()) {
      return live == null ? Optional.of(new ConnectorAction.Release()) : delete(seen, live);
    }
    if (live == null) {
      return apply(seen);
    }
    // Stopping never waits for a config. Resuming does, or it would run the one before.
    State wanted = seen.resource().getSpec().targetState();
    return setState(seen, live, wanted)
        .filter(any -> wanted != State.RUNNING || seen.isConfigApplied())
        .or(() -> resetOffsets(seen, live))
        .or(() -> apply(seen))
        .or(() -> saveOffsets(seen, live).filter(any -> live.isStopped()))
        .or(() -> restartFailed(seen, live))
        .or(() -> restartWithoutDeletedTopics(seen, live));
  }

  /** Stopping first lets the tasks commit before a successor of the same name reads the offsets. */
  private static Optional<ConnectorAction> delete(ConnectorSnapshot seen, ObservedConnector live) {
    Instant requested = Instant.parse(seen.resource().getMetadata().getDeletionTimestamp());
    return live.isStopped() || seen.now().isAfter(requested.plus(STOP_TIMEOUT))
        ? saveOffsets(seen, live)
            .filter(any -> seen.now().isBefore(requested.plus(SAVE_TIMEOUT)))
            .or(() -> Optional.of(new ConnectorAction.Delete()))
        : setState(seen, live, State.STOPPED);
  }

  private static Optional<ConnectorAction> apply(ConnectorSnapshot seen) {
    if (seen.isConfigApplied() || !(seen.desired() instanceof DesiredConfig.Complete complete)) {
      return Optional.empty();
    }
    ConnectorHistory.Refusal refusal = seen.history().refusalOf(complete.config());
    return refusal != null && seen.now().isBefore(refusal.retryAt())
        ? Optional.empty()
        : Optional.of(new ConnectorAction.Apply(complete.config()));
  }

  private static Optional<ConnectorAction> setState(
      ConnectorSnapshot seen, ObservedConnector live, State wanted) {
    String state = live.instance().state();
    State sent = seen.history().sentState();
    boolean lagging = !TARGET_STATES.contains(state) || seen.wasCalledWithin(REPEAT);
    boolean due = lagging && sent != null ? sent != wanted : !state.equals(wanted.name());
    return due ? Optional.of(stepTo(wanted, live, sent)) : Optional.empty();
  }

  /** Connect takes a sink's saved offsets only while it is stopped. */
  private static ConnectorAction stepTo(
      State wanted, ObservedConnector live, @Nullable State sent) {
    if (!live.isSink() || wanted == State.STOPPED) {
      return new ConnectorAction.SetState(wanted);
    }
    String state = live.instance().state();
    boolean noTasks = live.tasks().isEmpty();
    // One that was just created as stopped may have no status yet.
    if (state.equals(ObservedConnector.STOPPED) || (sent == State.STOPPED && noTasks)) {
      return new ConnectorAction.StartSink(live.group(), wanted);
    }
    // One that was paused while stopped has no tasks, so its group has stayed empty.
    return new ConnectorAction.SetState(
        state.equals(ObservedConnector.PAUSED) && noTasks ? State.STOPPED : wanted);
  }

  private static Optional<ConnectorAction> saveOffsets(
      ConnectorSnapshot seen, ObservedConnector live) {
    return live.isSink() && !seen.history().offsetsSaved()
        ? Optional.of(new ConnectorAction.SaveOffsets(live.group()))
        : Optional.empty();
  }

  private static Optional<ConnectorAction> resetOffsets(
      ConnectorSnapshot seen, ObservedConnector live) {
    KafkaConnector resource = seen.resource();
    String request = Annotations.get(resource, Annotations.RESET_OFFSETS);
    OffsetsReset answered = seen.status().offsetsReset();
    if (request == null || (answered != null && answered.request().equals(answerTo(request)))) {
      return Optional.empty();
    }
    return OffsetsResetRequest.refusal(resource, request)
        .<ConnectorAction>map(cause -> new ConnectorAction.RefuseReset(answerTo(request), cause))
        .or(
            () ->
                Optional.of(new ConnectorAction.ResetOffsets(answerTo(request)))
                    .filter(any -> live.isStopped()));
  }

  /** The request as a status can hold it. */
  private static String answerTo(String request) {
    return PrintableText.shorten(request, 200);
  }

  private static Optional<ConnectorAction> restartFailed(
      ConnectorSnapshot seen, ObservedConnector live) {
    Instant due = seen.history().restartAt(seen.restarts());
    return due == null || seen.now().isBefore(due)
        ? Optional.empty()
        : Optional.of(
            new ConnectorAction.RestartFailed(ConnectorHealth.failures(live, seen.text())));
  }

  private static Optional<ConnectorAction> restartWithoutDeletedTopics(
      ConnectorSnapshot seen, ObservedConnector live) {
    List<String> deleted =
        live.activeTopics().stream().filter(seen.deletedTopics()::contains).sorted().toList();
    return deleted.isEmpty() || live.isSink() || live.hasFailure() || seen.wasCalledWithin(REPEAT)
        ? Optional.empty()
        : Optional.of(new ConnectorAction.RestartWithoutTopics(deleted));
  }
}
