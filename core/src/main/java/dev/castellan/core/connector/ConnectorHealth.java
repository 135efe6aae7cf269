package dev.castellan.core.connector;

import dev.castellan.core.connector.ObservedConnector.Instance;
import dev.castellan.core.text.NameList;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.connector.KafkaConnectorSpec.State;
import dev.castellan.crds.connector.KafkaConnectorStatus.ConfigError;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Says whether a connector is Ready, and if not, why. */
public final class ConnectorHealth {
  /** Connect shows a connector that has yet to make its tasks like one that needs none. */
  private static final Duration FIRST_TASKS = Duration.ofSeconds(15);

  private ConnectorHealth() {}

  public static ReadyCondition of(ConnectorSnapshot seen) {
    if (Annotations.isTrue(seen.resource(), Annotations.PAUSED)
        && ConnectorPlanner.unlessPaused(seen).isPresent()) {
      return new ReadyCondition(
          Reason.PAUSED,
          "The connector would be changed. Remove the annotation %s to go on."
              .formatted(Annotations.PAUSED));
    }
    String callFailure = seen.history().callFailure();
    if (callFailure != null && seen.wasCalledWithin(FIRST_TASKS)) {
      return new ReadyCondition(Reason.CONNECT_UNAVAILABLE, callFailure);
    }
    if (seen.resource().isMarkedForDeletion()) {
      return new ReadyCondition(
          Reason.WAITING_FOR_TASKS,
          "The connector is being stopped and removed. Its offsets stay.");
    }
    ObservedConnector live = seen.live();
    String unchanged = live == null ? "" : " Until then the connector keeps its earlier config.";
    List<ConfigError> errors = errors(seen);
    if (!errors.isEmpty()) {
      return new ReadyCondition(Reason.INVALID_SPEC, describe(errors) + unchanged);
    }
    if (seen.desired() instanceof DesiredConfig.Waiting waiting) {
      return new ReadyCondition(
          waiting.condition().reason(), waiting.condition().message() + unchanged);
    }
    return live == null || !seen.isConfigApplied()
        ? new ReadyCondition(
            Reason.UPDATING, "Kafka Connect is validating and applying the config.")
        : ofApplied(seen, live);
  }

  /** Those that the operator found, or else those that Connect found. */
  public static List<ConfigError> errors(ConnectorSnapshot seen) {
    if (seen.desired() instanceof DesiredConfig.Complete complete && !seen.isConfigApplied()) {
      ConnectorHistory.Refusal refusal = seen.history().refusalOf(complete.config());
      return refusal == null ? List.of() : refusal.errors();
    }
    return seen.desired() instanceof DesiredConfig.Invalid invalid ? invalid.errors() : List.of();
  }

  /** While Connect cannot be asked. The spec's own errors need not wait for it. */
  public static ReadyCondition unobserved(KafkaConnector connector, String cause) {
    List<ConfigError> errors = ConnectorValidation.errors(connector.getSpec());
    return errors.isEmpty() || connector.isMarkedForDeletion()
        ? new ReadyCondition(Reason.CONNECT_UNAVAILABLE, cause)
        : new ReadyCondition(Reason.INVALID_SPEC, describe(errors));
  }

  private static String describe(List<ConfigError> errors) {
    return errors.stream().map(ConnectorValidation::describe).collect(Collectors.joining(" "));
  }

  private static ReadyCondition ofApplied(ConnectorSnapshot seen, ObservedConnector live) {
    State wanted = seen.resource().getSpec().targetState();
    boolean settling = seen.isSettling();
    Instant restartAt = seen.history().restartAt(seen.restarts());
    if (restartAt != null && !settling) {
      return new ReadyCondition(
          Reason.CONNECTOR_FAILED,
          "%s The next restart is at %s."
              .formatted(failures(live, seen.text()), restartAt.truncatedTo(ChronoUnit.SECONDS)));
    }
    boolean reached =
        wanted == State.STOPPED
            ? live.isStopped()
            : live.instance().state().equals(wanted.name())
                && live.tasks().stream().allMatch(task -> task.state().equals(wanted.name()));
    boolean tasksAreDue =
        wanted == State.RUNNING && live.tasks().isEmpty() && seen.wasCalledWithin(FIRST_TASKS);
    if (settling || !reached || tasksAreDue) {
      return new ReadyCondition(
          Reason.WAITING_FOR_TASKS,
          "Waiting for the connector and its tasks to be %s."
              .formatted(wanted.name().toLowerCase(Locale.ROOT)));
    }
    return switch (wanted) {
      case RUNNING ->
          new ReadyCondition(
              Reason.IN_SYNC,
              live.tasks().isEmpty()
                  ? "The connector runs, and has asked for no tasks."
                  : "The connector and its tasks run.");
      case PAUSED ->
          new ReadyCondition(Reason.CONNECTOR_PAUSED, "It is paused, as spec.state asks.");
      case STOPPED ->
          new ReadyCondition(Reason.CONNECTOR_STOPPED, "It is stopped, as spec.state asks.");
    };
  }

  /** What has failed, and the first cause. Each task's own is in its status. */
  static String failures(ObservedConnector live, FailureText text) {
    if (live.instance().failed()) {
      return "The connector failed: " + text.cause(live.instance().trace());
    }
    List<Instance> failed = live.tasks().stream().filter(Instance::failed).toList();
    return "%s %s failed: %s"
        .formatted(
            failed.size() == 1 ? "Task" : "Tasks",
            NameList.some(failed, 10, task -> Integer.toString(task.id())),
            text.cause(failed.get(0).trace()));
  }
}
