package dev.castellan.core.backup;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Remembers each topic's high watermarks until the archive has reached them. They lie beyond the
 * records of open transactions, so a topic is not complete until these have ended.
 */
public final class CompletionTracker {
  /** Beyond this, a topic that is far behind forgets every second reading. */
  private static final int MAX_READINGS = 32;

  private record Reading(Instant time, long[] ends) {}

  private final Map<String, List<Reading>> waiting = new HashMap<>();

  /** The topic with its {@code completeUntil} as far on as its archive allows. */
  public ArchivedTopic advance(ArchivedTopic topic, Instant sampledAt) {
    List<Reading> readings = waiting.computeIfAbsent(topic.id(), id -> new ArrayList<>());
    if (topic.deletedAt() == null && !topic.stale()) {
      add(
          readings,
          new Reading(
              sampledAt, topic.partitions().stream().mapToLong(ArchivedPartition::end).toArray()));
    }
    Instant complete = topic.completeUntil();
    while (!readings.isEmpty() && reached(topic, readings.get(0))) {
      complete = readings.remove(0).time();
    }
    if (readings.isEmpty() || (topic.deletedAt() != null && topic.lag() == 0)) {
      waiting.remove(topic.id());
    }
    return topic.withTimes(topic.deletedAt(), sampledAt.equals(complete) ? null : complete);
  }

  private static void add(List<Reading> readings, Reading reading) {
    int last = readings.size() - 1;
    if (last >= 0 && Arrays.equals(readings.get(last).ends(), reading.ends())) {
      readings.remove(last);
    }
    if (readings.size() == MAX_READINGS) {
      for (int i = MAX_READINGS - 1; i > 0; i -= 2) {
        readings.remove(i);
      }
    }
    readings.add(reading);
  }

  private static boolean reached(ArchivedTopic topic, Reading reading) {
    return reading.ends().length <= topic.partitions().size()
        && IntStream.range(0, reading.ends().length)
            .allMatch(
                number -> topic.partitions().get(number).archived() >= reading.ends()[number]);
  }
}
