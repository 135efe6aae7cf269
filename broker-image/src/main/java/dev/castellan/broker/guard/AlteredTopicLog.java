package dev.castellan.broker.guard;

import dev.castellan.core.marker.ClientText;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The latest requests to alter a topic's settings, so the operator knows which to read first. */
final class AlteredTopicLog {
  private static final int CAPACITY = 10_000;

  /** A request is noted before it takes effect; reported sooner, the old value would be read. */
  private static final long APPLY_DELAY_MS = 300;

  record Since(String cursor, boolean complete, Set<String> topics) {}

  private record Entry(long number, String topic, long at) {}

  private final String run = UUID.randomUUID() + ":";
  private final Deque<Entry> entries = new ArrayDeque<>();
  private long count;

  synchronized void note(String topic) {
    if (entries.size() == CAPACITY) {
      entries.removeFirst();
    }
    String name = topic.length() > 2 * ClientText.MAX_LENGTH ? ClientText.truncate(topic) : topic;
    entries.addLast(new Entry(++count, name, System.currentTimeMillis()));
  }

  synchronized Since since(@Nullable String cursor) {
    long seen =
        cursor != null && cursor.startsWith(run)
            ? Long.parseLong(cursor.substring(run.length()))
            : -1;
    long dropped = count - entries.size();
    long reached = Math.max(seen, dropped);
    long appliedUntil = System.currentTimeMillis() - APPLY_DELAY_MS;
    Set<String> topics = new HashSet<>();
    for (Entry entry : entries) {
      if (entry.number() > seen && entry.at() <= appliedUntil) {
        topics.add(entry.topic());
        reached = entry.number();
      }
    }
    return new Since(run + reached, seen >= dropped, topics);
  }
}
