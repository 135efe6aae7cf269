package dev.castellan.operator.topic.deletion;

import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.topic.TopicState;
import dev.castellan.operator.kafka.Answer;
import dev.castellan.operator.kafka.GroupReader;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.TopicReading;
import dev.castellan.operator.kube.Kube;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * Kafka removes a deleted topic's offsets, except those whose partition of {@code
 * __consumer_offsets} was offline. On a new topic of that name their groups would skip records.
 * Share groups keep their offsets by topic id, so theirs are left alone.
 */
final class StaleOffsets {
  private static final String OFFSETS_TOPIC = "__consumer_offsets";
  private static final int TIMEOUT_MS = 5_000;

  /** The coordinators get this long to remove the offsets themselves. */
  private static final Duration KAFKAS_TURN = Duration.ofSeconds(5);

  private static final Duration RETRY = Duration.ofSeconds(20);

  private record Failure(Instant at, String obstacle) {}

  private final Kube kube;
  private final Map<String, Failure> failures = new HashMap<>();

  StaleOffsets(Kube kube) {
    this.kube = kube;
  }

  /** Returns, by name, the deleted topics that may still have offsets, each with the reason. */
  Map<String, String> clear(List<Tombstone> gone, ClusterView view) {
    Map<String, String> obstacles = new HashMap<>();
    if (gone.isEmpty()) {
      return obstacles;
    }
    Instant now = kube.clock().instant();
    failures.values().removeIf(failure -> failure.at().plus(RETRY).isBefore(now));
    Optional<GroupReading> groups = readEveryGroup(view.admin());
    Map<String, Map<String, Set<TopicPartition>>> stale =
        groups.map(StaleOffsets::byTopicAndGroup).orElse(Map.of());
    for (Tombstone tombstone : gone) {
      String topic = tombstone.topic();
      Map<String, Set<TopicPartition>> left = stale.get(topic);
      if (groups.isEmpty()) {
        obstacles.put(
            topic,
            "Some groups cannot be read, and may still have offsets on it. Bring every partition of "
                + OFFSETS_TOPIC
                + " back online.");
      } else if (left != null && now.isBefore(tombstone.deletedAt().plus(KAFKAS_TURN))) {
        obstacles.put(topic, "Kafka is still removing the offsets of its groups.");
      } else if (left != null) {
        remove(topic, left, view, now).ifPresent(obstacle -> obstacles.put(topic, obstacle));
      }
    }
    return obstacles;
  }

  private Optional<String> remove(
      String topic, Map<String, Set<TopicPartition>> left, ClusterView view, Instant now) {
    String groups = Eraser.named(left.keySet());
    if (view.cluster().spec().external() != null) {
      kube.events()
          .warning(
              view.cluster(),
              "StaleOffsets",
              ("The offsets of %s outlived the deleted topic %s. If it is created again, reset them"
                      + " with kafka-consumer-groups.sh, or records will be skipped.")
                  .formatted(groups, topic));
      return Optional.empty();
    }
    Failure earlier = failures.get(topic);
    if (earlier != null) {
      return Optional.of(earlier.obstacle());
    }
    if (!kube.leadership().confirm()) {
      return Optional.of(Eraser.LEASE_IN_DOUBT);
    }
    try {
      StandIn.removeOffsets(topic, left, view, now);
    } catch (KafkaException failure) {
      String obstacle =
          "The offsets of %s outlived it and could not be removed: %s Stop the group's consumers, or delete the group."
              .formatted(groups, Answer.explain(failure));
      failures.put(topic, new Failure(now, obstacle));
      return Optional.of(obstacle);
    }
    kube.events()
        .normal(
            view.cluster(),
            "OffsetsRemoved",
            "Removed the offsets of %s, which had outlived the deleted topic %s."
                .formatted(groups, topic));
    return Optional.empty();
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

  /**
   * A new leader takes a while to load its groups. So ask for a made-up group on each partition.
   */
  private static boolean coordinatorsAnswer(Admin admin, int partitions) {
    Set<Integer> covered = new HashSet<>();
    Map<String, ListConsumerGroupOffsetsSpec> probes = new HashMap<>();
    for (int n = 0; covered.size() < partitions; n++) {
      String group = "castellan.probe." + n;
      if (covered.add(Math.abs(group.hashCode() % partitions))) {
        probes.put(group, new ListConsumerGroupOffsetsSpec());
      }
    }
    var result =
        admin.listConsumerGroupOffsets(
            probes, new ListConsumerGroupOffsetsOptions().timeoutMs(TIMEOUT_MS));
    return probes.keySet().stream()
        .map(group -> Answer.to(result.partitionsToOffsetAndMetadata(group)))
        .allMatch(answer -> answer.failure() == null || answer.withheld());
  }

  private static Map<String, Map<String, Set<TopicPartition>>> byTopicAndGroup(
      GroupReading groups) {
    Map<String, Map<String, Set<TopicPartition>>> found = new HashMap<>();
    groups
        .offsets()
        .forEach(
            (group, offsets) -> {
              for (TopicPartition partition : offsets.keySet()) {
                found
                    .computeIfAbsent(partition.topic(), topic -> new HashMap<>())
                    .computeIfAbsent(group, name -> new HashSet<>())
                    .add(partition);
              }
            });
    return found;
  }
}
