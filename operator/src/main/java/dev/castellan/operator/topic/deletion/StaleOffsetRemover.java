package dev.castellan.operator.topic.deletion;

import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.model.TopicState;
import dev.castellan.operator.kafka.GroupReader;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.TopicReading;
import dev.castellan.operator.kubernetes.EventRecorder;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;

/**
 * Removes the group offsets that outlive a topic. Kafka removes a deleted topic's offsets, except
 * those whose partition of {@code __consumer_offsets} was offline. On a new topic of that name
 * their groups would skip records. Share groups keep their offsets by topic id, so theirs are left
 * alone.
 */
record StaleOffsetRemover(DeletionContext context, Clock clock, Handler handler) {
  private static final String OFFSETS_TOPIC = "__consumer_offsets";
  private static final int TIMEOUT_MS = 5_000;

  /** The coordinators get this long to remove the offsets themselves. */
  private static final Duration KAFKAS_TURN = Duration.ofSeconds(5);

  /** Deals with the offsets that have outlived one deleted topic. */
  interface Handler {
    /** Returns why the name cannot be used again yet, if there is a reason. */
    Optional<String> handle(String topic, Map<String, Set<TopicPartition>> byGroup);

    /**
     * Without the guard, clients could write to a {@link PlaceholderTopic}, so the offsets stay.
     */
    static Handler warning(DeletionContext context, EventRecorder events) {
      return (topic, byGroup) -> {
        events.warning(
            context.cluster(),
            "StaleOffsets",
            ("The offsets of %s outlived the deleted topic %s. If it is created again, reset them"
                    + " with kafka-consumer-groups.sh, or records will be skipped.")
                .formatted(TopicDeleter.named(byGroup.keySet()), topic));
        return Optional.empty();
      };
    }
  }

  /** Returns, by name, the deleted topics that may still have offsets, each with the reason. */
  Map<String, String> clear(List<Tombstone> gone) {
    Map<String, String> reasons = new HashMap<>();
    if (gone.isEmpty()) {
      return reasons;
    }
    Instant now = clock.instant();

    Optional<GroupReading> groups = readEveryGroup(context.admin());
    Map<String, Map<String, Set<TopicPartition>>> stale =
        groups.map(StaleOffsetRemover::byTopicAndGroup).orElse(Map.of());
    for (Tombstone tombstone : gone) {
      String topic = tombstone.topic();
      Map<String, Set<TopicPartition>> left = stale.get(topic);
      if (groups.isEmpty()) {
        reasons.put(
            topic,
            "Some groups cannot be read, and may still have offsets on it. Bring every partition of __consumer_offsets back online.");
      } else if (left != null && now.isBefore(tombstone.deletedAt().plus(KAFKAS_TURN))) {
        reasons.put(topic, "Kafka is still removing the offsets of its groups.");
      } else if (left != null) {
        handler.handle(topic, left).ifPresent(reason -> reasons.put(topic, reason));
      }
    }
    return reasons;
  }

  /** Kafka lists groups without a word about those whose coordinator is missing. */
  private static Optional<GroupReading> readEveryGroup(Admin admin) {
    TopicReading reading = new TopicReader(admin).read(Set.of(OFFSETS_TOPIC), Set.of());
    TopicState offsets = reading.topics().get(OFFSETS_TOPIC);
    boolean reachable =
        offsets == null
            ? reading.gone().contains(OFFSETS_TOPIC) || reading.hidden().containsKey(OFFSETS_TOPIC)
            : offsets.offlinePartitions() == 0
                && coordinatorsAnswer(admin, offsets.partitions().size());
    return reachable
        ? Optional.of(GroupReader.read(admin)).filter(GroupReading::complete)
        : Optional.empty();
  }

  /** A new leader needs time to load its groups, so ask for a made-up one on each partition. */
  private static boolean coordinatorsAnswer(Admin admin, int partitions) {
    Set<Integer> covered = new HashSet<>();
    List<String> probes = new ArrayList<>();
    for (int n = 0; covered.size() < partitions; n++) {
      String group = "castellan.probe." + n;
      if (covered.add(Math.abs(group.hashCode() % partitions))) {
        probes.add(group);
      }
    }
    var result = new KafkaAdmin(admin, TIMEOUT_MS).listGroupOffsets(probes);
    return probes.stream()
        .map(group -> KafkaResult.to(result.partitionsToOffsetAndMetadata(group)))
        .allMatch(answer -> answer.failure() == null || answer.isDeniedOrUnsupported());
  }

  private static Map<String, Map<String, Set<TopicPartition>>> byTopicAndGroup(
      GroupReading groups) {
    Map<String, Map<String, Set<TopicPartition>>> found = new HashMap<>();
    for (var group : groups.offsets().entrySet()) {
      for (TopicPartition partition : group.getValue().keySet()) {
        var byGroup = found.computeIfAbsent(partition.topic(), topic -> new HashMap<>());
        byGroup.computeIfAbsent(group.getKey(), name -> new HashSet<>()).add(partition);
      }
    }
    return found;
  }
}
