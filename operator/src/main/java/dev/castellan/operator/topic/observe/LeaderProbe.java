package dev.castellan.operator.topic.observe;

import dev.castellan.core.model.TopicState;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.topic.state.ReconcileResult;
import dev.castellan.operator.topic.state.TrackedTopic;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;

/**
 * Asks each partition's leader for an offset. A leader in the metadata is not yet one that serves,
 * and one that answers this is.
 */
public final class LeaderProbe {
  private static final int TIMEOUT_MS = 5_000;
  private static final Duration RETRY = Duration.ofMillis(250);

  private final Clock clock;
  private final Consumer<Supplier<ReconcileResult>> controller;
  private final Set<TrackedTopic> underWay = new HashSet<>();
  private final Map<TrackedTopic, TopicState> next = new HashMap<>();

  /** The controller runs each given step on its own thread, and follows the outcome. */
  public LeaderProbe(Clock clock, Consumer<Supplier<ReconcileResult>> controller) {
    this.clock = clock;
    this.controller = controller;
  }

  /** Whether every partition is known to serve. If not, the next {@link #send} asks. */
  public boolean serves(TrackedTopic tracked, TopicState topic) {
    boolean serves = tracked.servingPartitions() >= topic.partitions().size();
    if (!serves && !underWay.contains(tracked)) {
      next.put(tracked, topic);
    }
    return serves;
  }

  /** Does not wait: each topic comes back to the work queue with its own answer. */
  public void send(Admin admin) {
    if (next.isEmpty()) {
      return;
    }
    var offsets =
        new KafkaAdmin(admin, TIMEOUT_MS)
            .listOffsets(
                next.values().stream()
                    .flatMap(LeaderProbe::partitions)
                    .distinct()
                    .collect(Collectors.toMap(id -> id, id -> OffsetSpec.latest())));
    for (var entry : next.entrySet()) {
      TrackedTopic tracked = entry.getKey();
      TopicState topic = entry.getValue();
      underWay.add(tracked);
      var answers = partitions(topic).map(offsets::get).toArray(KafkaFuture<?>[]::new);
      KafkaFuture.allOf(answers)
          .whenComplete(
              (done, failure) ->
                  controller.accept(() -> answered(tracked, topic, failure == null)));
    }
    next.clear();
  }

  private ReconcileResult answered(TrackedTopic tracked, TopicState topic, boolean served) {
    underWay.remove(tracked);
    if (served && tracked.owns(topic)) {
      tracked.leadersServe(topic.partitions().size());
      return ReconcileResult.requeueNow(tracked);
    }
    return ReconcileResult.requeueAt(tracked, clock.instant().plus(RETRY));
  }

  private static Stream<TopicPartition> partitions(TopicState topic) {
    return topic.partitions().stream()
        .map(partition -> new TopicPartition(topic.name(), partition.id()));
  }
}
