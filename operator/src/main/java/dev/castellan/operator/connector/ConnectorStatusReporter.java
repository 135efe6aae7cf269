package dev.castellan.operator.connector;

import dev.castellan.core.connector.ConnectorHealth;
import dev.castellan.core.connector.ConnectorSnapshot;
import dev.castellan.core.connector.ConnectorTopics;
import dev.castellan.core.connector.ObservedConnector;
import dev.castellan.core.connector.ObservedConnector.Instance;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Condition;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.connector.KafkaConnectorStatus;
import dev.castellan.crds.connector.KafkaConnectorStatus.ConfigError;
import dev.castellan.crds.connector.KafkaConnectorStatus.OffsetsReset;
import dev.castellan.crds.connector.KafkaConnectorStatus.Restarts;
import dev.castellan.crds.connector.KafkaConnectorStatus.Task;
import dev.castellan.operator.kubernetes.ReadyGauges;
import dev.castellan.operator.kubernetes.ResourceCache;
import dev.castellan.operator.kubernetes.StatusConditions;
import dev.castellan.operator.kubernetes.StatusWriter;
import dev.castellan.operator.kubernetes.WritePriority;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes KafkaConnectors' status. For any thread: each method changes only its own fields. */
record ConnectorStatusReporter(
    Clock clock,
    StatusWriter writer,
    ReadyGauges gauges,
    ResourceCache<KafkaConnector> connectors) {
  private static final int MOST_LISTED = 100;

  /** After this long without a failure, the next restart comes soon again. */
  private static final Duration STABLE = Duration.ofMinutes(10);

  KafkaConnectorStatus latest(KafkaConnector connector) {
    return Objects.requireNonNullElse(writer.latest(connector), KafkaConnectorStatus.EMPTY);
  }

  /** Returns what it has set Ready to. */
  ReadyCondition report(ConnectorSnapshot seen, String connect, @Nullable ClusterRef cluster) {
    ReadyCondition ready = ConnectorHealth.of(seen);
    List<ConfigError> errors = ConnectorHealth.errors(seen);
    ObservedConnector live = seen.live();
    update(
        seen.resource(),
        ready,
        status -> {
          status.forgetObserved();
          status.configErrors = orNull(errors.stream().limit(MOST_LISTED).toList());
          if (live != null) {
            status.connect = connect;
            status.cluster = cluster;
            describe(seen, live, status);
          }
        });
    return ready;
  }

  private void describe(ConnectorSnapshot seen, ObservedConnector live, Fields status) {
    status.type = live.type();
    status.state = live.instance().state();
    status.runningTasks =
        live.tasks().stream().filter(Instance::running).count() + "/" + live.tasks().size();
    status.tasks =
        orNull(
            live.tasks().stream()
                .sorted(Comparator.comparing(task -> !task.failed()))
                .limit(MOST_LISTED)
                .map(
                    task ->
                        new Task(
                            task.id(),
                            task.state(),
                            task.worker().isEmpty() ? null : task.worker().split("[.:]", -1)[0],
                            task.failed() ? seen.text().cause(task.trace()) : null))
                .toList());
    status.topics = orNull(ConnectorTopics.of(seen, live));
    if (status.restarts != null
        && !live.hasFailure()
        && Instant.parse(status.restarts.last()).plus(STABLE).isBefore(seen.now())) {
      status.restarts = null;
    }
  }

  /** For when Connect could not be asked. Its topics stay, since it may still be using them. */
  void reportUnobserved(KafkaConnector connector, ReadyCondition ready) {
    update(connector, ready, Fields::forgetObserved);
  }

  /** For one that is known not to run, and so holds up no topic's deletion. */
  void reportWithoutWorkers(KafkaConnector connector, ReadyCondition ready) {
    update(
        connector,
        ready,
        status -> {
          status.forgetObserved();
          status.topics = null;
        });
  }

  /** The earlier config's failures say nothing about the new one. */
  void applied(KafkaConnector connector, String connect, boolean sameTopics) {
    update(
        connector,
        WritePriority.URGENT,
        status -> {
          status.connect = connect;
          status.restarts = null;
          status.topics = sameTopics ? status.topics : null;
        });
  }

  void restarted(KafkaConnector connector, int count) {
    String now = clock.instant().truncatedTo(ChronoUnit.SECONDS).toString();
    update(
        connector, WritePriority.READINESS, status -> status.restarts = new Restarts(count, now));
  }

  void answerReset(KafkaConnector connector, String request, @Nullable String error) {
    update(
        connector,
        WritePriority.URGENT,
        status -> status.offsetsReset = new OffsetsReset(request, error));
  }

  void forgetIfGone(KafkaConnector connector) {
    String uid = connector.getMetadata().getUid();
    if (connectors
        .get(ResourceCache.idOf(connector))
        .filter(one -> one.getMetadata().getUid().equals(uid))
        .isEmpty()) {
      writer.forget(connector);
      gauges.remove(connector);
    }
  }

  private void update(KafkaConnector connector, ReadyCondition ready, Consumer<Fields> change) {
    long generation = Objects.requireNonNullElse(connector.getMetadata().getGeneration(), 0L);
    List<Condition> before = latest(connector).conditions();
    List<Condition> after =
        StatusConditions.of(before, ready.reason(), ready.message(), generation, clock.instant());
    update(
        connector,
        StatusConditions.priority(before, after),
        change.andThen(
            status -> {
              status.conditions = after;
              status.observedGeneration = generation;
            }));
    gauges.show(connector, ready.reason());
    // It may have gone since its reconcile began.
    forgetIfGone(connector);
  }

  private void update(KafkaConnector connector, WritePriority priority, Consumer<Fields> change) {
    writer.update(
        connector,
        priority,
        KafkaConnectorStatus.EMPTY,
        before -> {
          Fields status = new Fields(before);
          change.accept(status);
          return status.build();
        });
  }

  private static <T> @Nullable List<T> orNull(List<T> list) {
    return list.isEmpty() ? null : list;
  }

  /** A status that can be changed. */
  private static final class Fields {
    private @Nullable List<Condition> conditions;
    private @Nullable Long observedGeneration;
    private @Nullable String connect;
    private @Nullable ClusterRef cluster;
    private @Nullable String type;
    private @Nullable String state;
    private @Nullable String runningTasks;
    private @Nullable List<Task> tasks;
    private @Nullable List<ConfigError> configErrors;
    private @Nullable List<String> topics;
    private @Nullable Restarts restarts;
    private @Nullable OffsetsReset offsetsReset;

    Fields(KafkaConnectorStatus from) {
      conditions = from.conditions();
      observedGeneration = from.observedGeneration();
      connect = from.connect();
      cluster = from.cluster();
      type = from.type();
      state = from.state();
      runningTasks = from.runningTasks();
      tasks = from.tasks();
      configErrors = from.configErrors();
      topics = from.topics();
      restarts = from.restarts();
      offsetsReset = from.offsetsReset();
    }

    void forgetObserved() {
      state = null;
      runningTasks = null;
      tasks = null;
      configErrors = null;
    }

    KafkaConnectorStatus build() {
      return new KafkaConnectorStatus(
          conditions,
          observedGeneration,
          connect,
          cluster,
          type,
          state,
          runningTasks,
          tasks,
          configErrors,
          topics,
          restarts,
          offsetsReset);
    }
  }
}
