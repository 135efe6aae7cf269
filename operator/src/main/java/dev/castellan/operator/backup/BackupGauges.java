package dev.castellan.operator.backup;

import dev.castellan.core.backup.DesiredBackup;
import dev.castellan.core.backup.WorkerApi;
import dev.castellan.operator.kubernetes.ClusterKey;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** One cluster's backup metrics. */
final class BackupGauges implements AutoCloseable {
  private final MeterRegistry meters;
  private final Tags tags;
  private final List<Gauge> gauges = new ArrayList<>();
  private volatile Instant reached;
  private volatile Duration maxLag = DesiredBackup.DEFAULT_MAX_LAG;
  private volatile WorkerApi.@Nullable State state;

  BackupGauges(MeterRegistry meters, ClusterKey cluster, Clock clock) {
    this.meters = meters;
    tags = Tags.of("namespace", cluster.namespace(), "cluster", cluster.name());
    // Until a first copy is whole, the lag counts from here, so that one that never ends alerts.
    reached = clock.instant();
    add(
        "lag.seconds",
        "The age of recoverableUntil",
        () -> Math.max(0, Duration.between(reached, clock.instant()).toSeconds()));
    add("max.lag.seconds", "spec.backup.maxLag", () -> maxLag.toSeconds());
    add(
        "lag.offsets",
        "Offsets that the store lacked at the last checkpoint",
        () -> reported(WorkerApi.State::lag));
    add(
        "gap.offsets",
        "Offsets that Kafka removed before they were copied, within the retention",
        () -> reported(WorkerApi.State::gapOffsets));
    add(
        "size.bytes",
        "About how much the store holds for the cluster",
        () -> reported(WorkerApi.State::bytes));
  }

  /** What is null keeps its last value. */
  void show(@Nullable Instant recoverableUntil, WorkerApi.@Nullable State first, Duration allowed) {
    reached = Objects.requireNonNullElse(recoverableUntil, reached);
    maxLag = allowed;
    if (first != null) {
      state = first;
    }
  }

  private double reported(ToLongFunction<WorkerApi.State> figure) {
    WorkerApi.State last = state;
    return last == null ? Double.NaN : (double) figure.applyAsLong(last);
  }

  private void add(String name, String description, Supplier<Number> value) {
    gauges.add(
        Gauge.builder("castellan.backup." + name, value)
            .description(description)
            .tags(tags)
            .register(meters));
  }

  @Override
  public void close() {
    gauges.forEach(meters::remove);
  }
}
