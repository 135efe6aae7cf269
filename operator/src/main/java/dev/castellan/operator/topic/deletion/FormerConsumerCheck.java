package dev.castellan.operator.topic.deletion;

import dev.castellan.core.marker.ClientText;
import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.model.GroupUse;
import dev.castellan.operator.kafka.GroupReader;
import dev.castellan.operator.kafka.GroupReading;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.GroupState;
import org.jspecify.annotations.Nullable;

/**
 * Delays the creation of a deleted name while its former groups run. A consumer keeps its position
 * in a deleted topic until its group has rebalanced, and would go on from there in a new topic of
 * that name.
 */
final class FormerConsumerCheck {
  /** Many topics can wait at once; this long, they share one reading. */
  private static final Duration SHARED = Duration.ofSeconds(1);

  /** A streams group that lacks a source topic still names it, though no member has a task. */
  private static final String STREAMS_WITHOUT_TASKS = GroupState.NOT_READY.toString();

  private final DeletionContext context;
  private final Clock clock;
  private @Nullable GroupReading groups;
  private Instant readAt = Instant.MIN;

  FormerConsumerCheck(DeletionContext context, Clock clock) {
    this.context = context;
    this.clock = clock;
  }

  /** Why the name is not free yet, if a group may still hold a position in the deleted topic. */
  Optional<String> reasonToWait(Tombstone tombstone) {
    if (tombstone.groups().isEmpty()) {
      return Optional.empty();
    }
    GroupReading reading = read();
    Set<String> assigned =
        reading.of(tombstone.topic()).stream()
            .filter(use -> use.members() > 0 && !use.state().equals(STREAMS_WITHOUT_TASKS))
            .map(GroupUse::group)
            .collect(Collectors.toSet());
    List<String> holding =
        Stream.concat(assigned.stream(), reading.rebalancing().stream())
            .filter(group -> tombstone.groups().contains(ClientText.truncate(group)))
            .distinct()
            .toList();
    if (holding.isEmpty() && reading.complete()) {
      return Optional.empty();
    }
    return Optional.of(
        "Consumers of %s may still have their position in the deleted topic of this name, and would skip the new one's records. This goes ahead by itself once they have let go, which can take their max.poll.interval.ms. Restart them to end the wait."
            .formatted(TopicDeleter.named(holding.isEmpty() ? tombstone.groups() : holding)));
  }

  private GroupReading read() {
    GroupReading reading = groups;
    if (reading == null || clock.instant().isAfter(readAt.plus(SHARED))) {
      reading = GroupReader.read(context.admin());
      groups = reading;
      readAt = clock.instant();
    }
    return reading;
  }
}
