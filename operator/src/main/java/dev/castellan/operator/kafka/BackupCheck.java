package dev.castellan.operator.kafka;

import dev.castellan.core.backup.DesiredBackup;
import dev.castellan.core.model.Partition;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.settings.Globs;
import dev.castellan.core.topic.TopicNames;
import dev.castellan.crds.cluster.Backup;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.BackupStore.TopicEnds;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether the backup holds the records that a step would discard. It never waits for the
 * store: one call asks, and a later one has the answer. For one cluster, and one thread at a time.
 */
public final class BackupCheck {
  /** Ends the message of WaitingForBackup. */
  public static final String WAY_OUT =
      "This goes on by itself; the KafkaCluster's condition BackedUp says how the backup is doing. Topics in spec.backup.exclude do not wait.";

  /** Why a topic waits before the store has first answered. */
  public static final String ASKING = "The store is being checked.";

  private static final Duration SHORTEST_LIFETIME = Duration.ofSeconds(30);

  /** For a write under way to be replicated, and for every broker to learn of a closing. */
  private static final Duration SETTLING_TIME = Duration.ofSeconds(2);

  private static final Duration FORGET_AFTER = Duration.ofMinutes(5);

  /** Which of a topic's records the store must hold. */
  public enum Scope {
    /** Those written until the check began, which a topic can reach while its producers run. */
    RECENT,
    /** Every one: the topic's end offsets must also have stopped moving. */
    ALL
  }

  /**
   * @param at when the end offsets were read
   * @param cause why the topic waits while there is no answer
   */
  private record Question(
      TopicEnds ends, Instant at, String cause, CompletableFuture<Map<String, String>> answer) {}

  private final BackupStore store;
  private final Clock clock;
  private final Scope scope;
  private final Map<String, Question> byTopicId = new HashMap<>();

  public BackupCheck(BackupStore store, Clock clock, Scope scope) {
    this.store = store;
    this.clock = clock;
    this.scope = scope;
  }

  public static boolean isBackedUp(KafkaCluster cluster, String topic) {
    Backup backup = cluster.spec().backup();
    return backup != null
        && !TopicNames.isInternal(topic)
        && !Globs.anyMatches(backup.exclude(), topic);
  }

  /** By name, a sentence for each topic that has to wait. Without a backup it makes no call. */
  public Map<String, String> waiting(
      KafkaCluster cluster, Admin admin, Collection<TopicState> topics) {
    List<TopicState> backedUp =
        topics.stream().filter(topic -> isBackedUp(cluster, topic.name())).toList();
    if (backedUp.isEmpty()) {
      return Map.of();
    }
    Instant now = clock.instant();
    Duration lifetime = lifetime(cluster);
    byTopicId.values().removeIf(old -> old.at().plus(lifetime).plus(FORGET_AFTER).isBefore(now));
    KafkaAdmin kafka = new KafkaAdmin(admin);
    var starts = KafkaFutures.answers(kafka.listOffsets(backedUp, any -> OffsetSpec.earliest()));
    var ends = KafkaFutures.answers(kafka.listOffsets(backedUp, any -> OffsetSpec.latest()));

    Map<String, String> causes = new HashMap<>();
    List<TopicEnds> asking = new ArrayList<>();
    var answer = new CompletableFuture<Map<String, String>>();
    for (TopicState topic : backedUp) {
      TopicEnds current = endsOf(topic, starts, ends);
      if (current == null) {
        causes.put(topic.name(), "Not every partition has a leader that gives its offsets.");
        continue;
      }
      Question next = next(current, now, lifetime, answer);
      if (next != null) {
        byTopicId.put(topic.id(), next);
        causes.put(topic.name(), next.cause());
        if (next.answer().equals(answer)) {
          asking.add(next.ends());
        }
      }
    }
    if (!asking.isEmpty()) {
      store
          .missing(cluster, asking)
          .thenAccept(answer::complete)
          .exceptionally(
              failure -> {
                answer.completeExceptionally(failure);
                return null;
              });
    }
    return causes;
  }

  /** Call it for topics that went ahead, so that their next change reads the end offsets anew. */
  public void forget(Collection<TopicState> topics) {
    topics.forEach(topic -> byTopicId.remove(topic.id()));
  }

  /**
   * How long end offsets are asked about. Older ones say too little about what has been written
   * since, but a healthy backup may need all of its maxLag to reach them.
   */
  private static Duration lifetime(KafkaCluster cluster) {
    return Collections.max(List.of(SHORTEST_LIFETIME, DesiredBackup.maxLagOf(cluster)));
  }

  /** The question that the topic waits for; null if it need not wait. */
  private @Nullable Question next(
      TopicEnds current,
      Instant now,
      Duration lifetime,
      CompletableFuture<Map<String, String>> ask) {
    boolean empty = current.endOffsets().isEmpty();
    if (empty && scope == Scope.RECENT) {
      return null;
    }
    CompletableFuture<Map<String, String>> answer =
        empty ? CompletableFuture.completedFuture(Map.of()) : ask;
    Question last = byTopicId.get(current.topicId());
    if (last == null) {
      return new Question(current, now, ASKING, answer);
    }
    if (!last.answer().isDone()) {
      return last;
    }
    String cause = causeIn(last);
    if (scope == Scope.ALL && !last.ends().equals(current)) {
      return new Question(current, now, "Records are still being written to the topic.", answer);
    }
    if (!now.isBefore(last.at().plus(lifetime))) {
      return new Question(current, now, Objects.requireNonNullElse(cause, ASKING), answer);
    }
    if (cause != null) {
      // With newer offsets each time, the store would never catch up with a running producer.
      return new Question(last.ends(), last.at(), cause, answer);
    }
    return scope == Scope.ALL && now.isBefore(last.at().plus(SETTLING_TIME)) ? last : null;
  }

  private static @Nullable String causeIn(Question answered) {
    try {
      return answered.answer().join().get(answered.ends().topicId());
    } catch (CompletionException failure) {
      return explain(failure);
    }
  }

  /** Why a call of the {@link BackupStore} failed, as a sentence. */
  public static String explain(CompletionException failure) {
    return KafkaResult.explain(Objects.requireNonNullElse(failure.getCause(), failure));
  }

  private static @Nullable TopicEnds endsOf(
      TopicState topic,
      Map<TopicPartition, ListOffsetsResultInfo> starts,
      Map<TopicPartition, ListOffsetsResultInfo> ends) {
    Map<Integer, Long> offsets = new HashMap<>();
    for (Partition partition : topic.partitions()) {
      TopicPartition id = new TopicPartition(topic.name(), partition.id());
      ListOffsetsResultInfo start = starts.get(id);
      ListOffsetsResultInfo end = ends.get(id);
      if (start == null || end == null) {
        return null;
      }
      if (end.offset() > start.offset()) {
        offsets.put(partition.id(), end.offset());
      }
    }
    return topic.partitions().isEmpty() ? null : new TopicEnds(topic.name(), topic.id(), offsets);
  }
}
