package dev.castellan.core.restore;

import dev.castellan.core.backup.Checkpoint;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Chooses a restore's sources once their backup has reached the time that was asked for. */
public record BackupWait(SourceSelector selector, Instant now) {
  /** An open transaction can hold a backup back for any time. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(2);

  /** Another cluster that has written no checkpoint for this long is taken to be lost. */
  private static final Duration SILENCE = Duration.ofSeconds(30);

  /** Throws {@link RestoreException}. */
  public List<SourceTopic> sources() {
    List<SourceTopic> sources;
    try {
      sources = selector.select();
    } catch (RestoreException refusal) {
      // The topic may be too new for the latest checkpoint.
      selector.clusters().stream()
          .filter(this::isOwn)
          .forEach(own -> awaitRequest(own, own.latest().unchangedUntil()));
      throw refusal;
    }
    sources.stream().filter(source -> !source.deleted()).forEach(this::await);
    return sources;
  }

  private void await(SourceTopic source) {
    SourceCluster cluster = source.cluster();
    String name = source.topic().name();
    Optional<Instant> reached = cluster.latest().recoverableUntil(source.topic());
    Instant until = selector.request().until();
    if (reached.isEmpty() && isRunning(cluster)) {
      throw RestoreException.waiting("Waiting for the first backup of %s to finish.", name);
    }
    if (until == null) {
      reached.ifPresent(time -> awaitRequest(cluster, time));
    } else if (reached.isEmpty()) {
      throw RestoreException.stalled(
          "The first backup of %s never finished, so it reaches no point in time. Create a KafkaRestore without spec.until to get what it holds.",
          name);
    } else if (reached.get().isBefore(until)) {
      String state = "spec.until is %s, but the backup of %s reaches only to %s.";
      throw isRunning(cluster) && until.isBefore(now.plus(LONGEST_WAIT))
          ? RestoreException.waiting(state + " Waiting for it.", until, name, reached.get())
          : RestoreException.stalled(
              state + " Create a KafkaRestore with an earlier time, or with none.",
              until,
              name,
              reached.get());
    }
  }

  private void awaitRequest(SourceCluster cluster, Instant reached) {
    // Kubernetes cuts a creation time to whole seconds.
    Instant requested = selector.request().requestedAt().plusSeconds(1);
    if (reached.isBefore(requested)
        && isRunning(cluster)
        && now.isBefore(requested.plus(LONGEST_WAIT))) {
      throw RestoreException.waiting(
          "Waiting for the backup to copy the records written before %s.", requested);
    }
  }

  private boolean isRunning(SourceCluster cluster) {
    Checkpoint latest = cluster.latest();
    return now.isBefore(latest.unchangedUntil().plus(isOwn(cluster) ? LONGEST_WAIT : SILENCE));
  }

  private boolean isOwn(SourceCluster cluster) {
    return cluster.id().equals(selector.ownClusterId());
  }
}
