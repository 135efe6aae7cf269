package dev.castellan.operator.topic.observe;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.guard.GuardActivityPoller;
import dev.castellan.operator.topic.observe.PollSchedule.Due;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** Asks the guards what has changed, so that little else need be read. */
final class GuardChangeSource implements ChangeSource {
  /** Settings are also read in turn, this many a poll, in case an alteration is ever missed. */
  private static final int REREAD_PER_POLL = 100;

  private final MetadataPoller poller;
  private final GuardActivityPoller guards;
  private final PollingThread thread;
  private final PollSchedule schedule = new PollSchedule(true);
  private final AtomicBoolean anyMayBeAltered = new AtomicBoolean();
  private final AtomicLong missedAlterations = new AtomicLong();
  private final Deque<String> turns = new ArrayDeque<>();

  GuardChangeSource(MetadataPoller poller, GuardActivityPoller guards, KafkaCluster cluster) {
    this.poller = poller;
    this.guards = guards;
    thread = new PollingThread(cluster);
  }

  @Override
  public void start() {
    thread.start(() -> poller.withScope(this::readAltered), () -> 0);
  }

  @Override
  public Due next(Instant now, int topics, boolean backlog) {
    return schedule.next(now, topics, guards.metadataChanges() + missedAlterations.get(), backlog);
  }

  /** Settings are the costly part, and those of altered topics are read as the guards name them. */
  @Override
  public Set<String> settingsToRead(Set<String> managed) {
    if (anyMayBeAltered.getAndSet(false)) {
      return managed;
    }
    Set<String> names = new HashSet<>();
    if (turns.isEmpty()) {
      turns.addAll(managed);
    }
    for (int i = 0; i < REREAD_PER_POLL && !turns.isEmpty(); i++) {
      names.add(turns.remove());
    }
    names.retainAll(managed);
    return names;
  }

  @Override
  public void invalidate() {
    anyMayBeAltered.set(true);
  }

  private void readAltered(MetadataPoller.Scope scope) {
    boolean known = false;
    try {
      long before = guards.metadataChanges();
      Optional<Set<String>> altered = guards.poll(scope.cluster());
      if (schedule.isSurge(guards.metadataChanges() - before)) {
        poller.hurry();
      }
      altered.filter(names -> !names.isEmpty()).ifPresent(names -> poller.read(scope, names));
      known = altered.isPresent();
    } finally {
      if (!known) {
        invalidate();
        missedAlterations.incrementAndGet();
      }
    }
  }

  @Override
  public void close() {
    thread.close();
  }
}
