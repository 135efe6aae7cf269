package dev.castellan.operator.topic;

import dev.castellan.operator.batch.WorkQueue;
import java.time.Clock;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Adds a lower priority, so that the topics that someone waits for go first. */
final class TopicWorkQueue extends WorkQueue {
  private final Set<String> routine = new LinkedHashSet<>();

  TopicWorkQueue(Clock clock) {
    super(clock);
  }

  /** A person has changed the resource, or the work for such a change goes on. */
  @Override
  public void add(String key) {
    routine.remove(key);
    super.add(key);
  }

  /** Something around the resource has changed. */
  void addRoutine(String key) {
    if (!waiting.contains(key)) {
      routine.add(key);
    }
  }

  @Override
  public List<String> take(int most) {
    List<String> batch = super.take(most);
    for (Iterator<String> keys = routine.iterator();
        batch.size() < most && keys.hasNext();
        keys.remove()) {
      batch.add(keys.next());
    }
    return batch;
  }

  @Override
  public int size() {
    return super.size() + routine.size();
  }
}
