package dev.castellan.core.backup;

import dev.castellan.core.backup.WorkerApi.State;
import dev.castellan.core.backup.WorkerApi.TopicGap;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** Sums a checkpoint up for the operator. */
public final class WorkerStates {
  private static final int MAX_BEHIND = 10;
  private static final int MAX_GAPS = 100;

  private WorkerStates() {}

  public static State of(Checkpoint latest, List<String> problems) {
    Collection<ArchivedTopic> all = latest.topics().values();
    List<ArchivedTopic> existing = all.stream().filter(topic -> topic.deletedAt() == null).toList();
    List<TopicGap> gaps =
        all.stream()
            .flatMap(topic -> topic.gaps().stream().map(gap -> new TopicGap(topic.name(), gap)))
            .sorted(
                Comparator.comparing((TopicGap one) -> one.gap().at())
                    .reversed()
                    .thenComparing(TopicGap::topic))
            .toList();
    return new State(
        latest.recoverableUntil().orElse(null),
        existing.stream()
            .filter(topic -> topic.completeUntil() != null)
            .sorted(
                Comparator.comparing(
                        (ArchivedTopic topic) -> Objects.requireNonNull(topic.completeUntil()))
                    .thenComparing(ArchivedTopic::name))
            .limit(MAX_BEHIND)
            .map(ArchivedTopic::name)
            .toList(),
        existing.stream().mapToLong(ArchivedTopic::lag).sum(),
        existing.size(),
        all.stream().mapToLong(ArchivedTopic::bytes).sum(),
        gaps.stream().limit(MAX_GAPS).toList(),
        gaps.stream().mapToLong(one -> one.gap().to() - one.gap().from()).sum(),
        problems);
  }
}
