package dev.castellan.operator.topic;

import dev.castellan.core.topic.TopicState;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;

/**
 * Asks each partition's leader for an offset. A leader in the metadata is not yet one that serves,
 * and one that answers this is.
 */
final class LeaderProbe {
  private static final int TIMEOUT_MS = 5_000;
  private static final Duration RETRY = Duration.ofMillis(250);

  private final Executor loop;
  private final Agenda agenda;
  private final Set<Member> underWay = new HashSet<>();
  private final Map<Member, TopicState> next = new HashMap<>();

  LeaderProbe(Executor loop, Agenda agenda) {
    this.loop = loop;
    this.agenda = agenda;
  }

  /** Whether every partition is known to serve. If not, the next {@link #send} asks. */
  boolean serves(Member member, TopicState topic) {
    boolean serves = member.serving >= topic.partitions().size();
    if (!serves && !underWay.contains(member)) {
      next.put(member, topic);
    }
    return serves;
  }

  /** Does not wait: each topic comes back to the agenda with its own answer. */
  void send(Admin admin) {
    if (next.isEmpty()) {
      return;
    }
    Map<TopicPartition, OffsetSpec> request =
        next.values().stream()
            .flatMap(LeaderProbe::partitions)
            .collect(Collectors.toMap(partition -> partition, partition -> OffsetSpec.latest()));
    var result = admin.listOffsets(request, new ListOffsetsOptions().timeoutMs(TIMEOUT_MS));
    next.forEach(
        (member, topic) -> {
          underWay.add(member);
          KafkaFuture.allOf(
                  partitions(topic).map(result::partitionResult).toArray(KafkaFuture<?>[]::new))
              .whenComplete(
                  (done, failure) -> loop.execute(() -> answered(member, topic, failure == null)));
        });
    next.clear();
  }

  private void answered(Member member, TopicState topic, boolean served) {
    underWay.remove(member);
    if (served && member.owns(topic)) {
      member.serving = topic.partitions().size();
      agenda.asked(member.key);
    } else {
      agenda.after(RETRY, member.key);
    }
  }

  private static Stream<TopicPartition> partitions(TopicState topic) {
    return topic.partitions().stream()
        .map(partition -> new TopicPartition(topic.name(), partition.id()));
  }
}
