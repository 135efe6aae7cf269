package dev.castellan.operator.kafka;

import dev.castellan.core.model.Partition;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.PartitionReassignment;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TopicListing;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.LeaderNotAvailableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/**
 * Reads topics and their settings in bulk. Every method throws Kafka's exception when the cluster
 * does not answer.
 */
public final class TopicReader {

  private static final int TOPICS_PER_REQUEST = 500;

  private final KafkaAdmin kafka;

  public TopicReader(Admin admin) {
    kafka = new KafkaAdmin(admin);
  }

  /**
   * Reads every topic that a broker lists, and asks after the known ones that it does not.
   *
   * @param known the last states. Those that still hold are used again, so that a reading of a
   *     large cluster leaves little for the garbage collector's slow path.
   * @param withSettings the topics whose settings are read too
   */
  public TopicReading readAll(Map<String, TopicState> known, Set<String> withSettings) {
    TopicReading reading = TopicReading.start();
    Set<String> names =
        list(kafka).stream().map(TopicListing::name).collect(Collectors.toCollection(HashSet::new));
    names.removeAll(known.keySet());
    List<String> all = Stream.concat(known.keySet().stream(), names.stream()).toList();
    // The moves are awaited before topics are described: while one call keeps a sound broker busy,
    // the client gives the next to a broker that it is still connecting to, which may hang.
    return fill(reading, all, known, withSettings, KafkaFutures.soonest(kafka::listReassignments));
  }

  /** Reads some topics, and of those the settings of some. */
  public TopicReading read(Set<String> names, Set<String> withSettings) {
    return fill(TopicReading.start(), names, Map.of(), withSettings, kafka.listReassignments());
  }

  /** Throws {@link NoTopicIdsException} if the service has none. */
  public void requireTopicIds() {
    list(new KafkaAdmin(kafka.admin(), KafkaAdmin.TIMEOUT_MS / 2));
  }

  private static Collection<TopicListing> list(KafkaAdmin kafka) {
    Collection<TopicListing> listed = KafkaFutures.await(kafka.listTopics());
    if (listed.isEmpty()
        ? refusesIds(kafka)
        : listed.stream().allMatch(topic -> Uuid.ZERO_UUID.equals(topic.topicId()))) {
      throw new NoTopicIdsException();
    }
    return listed;
  }

  /** With no topic to look at, ask for a made-up id, so that none is created only to find out. */
  private static boolean refusesIds(KafkaAdmin kafka) {
    return kafka.describeTopicIds(List.of(Uuid.randomUuid())).stream()
        .anyMatch(topic -> KafkaResult.to(topic).failure() instanceof UnsupportedVersionException);
  }

  private TopicReading fill(
      TopicReading reading,
      Collection<String> names,
      Map<String, TopicState> known,
      Set<String> withSettings,
      KafkaFuture<Map<TopicPartition, PartitionReassignment>> moves) {
    List<String> unseen = new ArrayList<>();
    for (List<String> batch : RequestBatches.of(names, TOPICS_PER_REQUEST)) {
      var futures = kafka.describeTopics(batch);
      var moving = KafkaResult.to(moves);
      Map<TopicPartition, PartitionReassignment> current =
          moving.isDeniedOrUnsupported() ? Map.of() : moving.orThrow();
      futures.forEach(
          (name, future) -> {
            KafkaResult<TopicDescription> answer = KafkaResult.to(future);
            if (answer.failure() instanceof UnknownTopicOrPartitionException) {
              unseen.add(name);
            } else if (!unreadable(name, answer, reading)) {
              TopicState state = state(answer.orThrow(), current);
              TopicState last = known.get(name);
              reading.topics().put(name, last != null && last.equals(state) ? last : state);
            }
          });
    }
    askController(
        unseen,
        (name, failure) -> {
          if (isTopicGone(failure)) {
            reading.gone().add(name);
          } else if (failure instanceof AuthorizationException refusal) {
            reading.hidden().put(name, KafkaResult.explain(refusal));
          }
        });
    readSettings(withSettings.stream().filter(reading.topics()::containsKey).toList(), reading);
    return reading;
  }

  /** Those of the names that the controller still has, which a broker's answer does not prove. */
  public Set<String> confirmExisting(Collection<String> names) {
    Set<String> existing = new HashSet<>();
    askController(
        names,
        (name, failure) -> {
          if (failure == null || (KafkaResult.isRefusal(failure) && !isTopicGone(failure))) {
            existing.add(name);
          }
        });
    return existing;
  }

  /**
   * A broker may lag, and controllers serve no metadata. They do answer a dry run that asks for one
   * partition: no such topic, or it has that many.
   */
  private void askController(
      Collection<String> names, BiConsumer<String, @Nullable KafkaException> answers) {
    for (List<String> batch : RequestBatches.of(names, TOPICS_PER_REQUEST)) {
      Map<String, NewPartitions> dryRun =
          batch.stream()
              .collect(Collectors.toMap(name -> name, name -> NewPartitions.increaseTo(1)));
      kafka
          .createPartitions(dryRun, true)
          .forEach((name, future) -> answers.accept(name, KafkaResult.to(future).failure()));
    }
  }

  /** A deletion that ZooKeeper has queued cannot be called off. */
  private static boolean isTopicGone(@Nullable KafkaException failure) {
    return failure instanceof UnknownTopicOrPartitionException
        || (failure instanceof InvalidTopicException
            && KafkaResult.explain(failure).contains("queued for deletion"));
  }

  private void readSettings(List<String> names, TopicReading reading) {
    Map<Map<String, String>, Map<String, String>> shared = new HashMap<>();
    kafka.describeConfigs(
        names.stream().map(KafkaAdmin::topic).toList(),
        (name, result) -> {
          if (!(result.failure() instanceof UnknownTopicOrPartitionException)
              && !unreadable(name, result, reading)) {
            reading.configs().put(name, config(result.orThrow(), shared));
          }
        });
  }

  private static boolean unreadable(String name, KafkaResult<?> answer, TopicReading reading) {
    KafkaException failure = answer.failure();
    if (failure instanceof AuthorizationException) {
      reading.hidden().put(name, KafkaResult.explain(failure));
      return true;
    }
    // A ZooKeeper cluster says either of a topic that it is still creating or deleting.
    return failure instanceof InvalidTopicException
        || failure instanceof LeaderNotAvailableException;
  }

  /**
   * @param shared keeps one copy of equal maps, since most topics inherit the same values
   */
  public static TopicConfig config(
      Config config, Map<Map<String, String>, Map<String, String>> shared) {
    Map<String, String> overrides = new HashMap<>();
    Map<String, String> inherited = new HashMap<>();
    for (ConfigEntry entry : config.entries()) {
      if (entry.value() != null
          && entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG) {
        overrides.put(entry.name(), entry.value());
      } else if (entry.value() != null && TopicConfig.INHERITED.contains(entry.name())) {
        inherited.put(entry.name(), entry.value());
      }
    }
    return new TopicConfig(
        shared.computeIfAbsent(overrides, Map::copyOf),
        shared.computeIfAbsent(inherited, Map::copyOf));
  }

  private static TopicState state(
      TopicDescription topic, Map<TopicPartition, PartitionReassignment> moves) {
    if (Uuid.ZERO_UUID.equals(topic.topicId())) {
      throw new UnsupportedVersionException(
          "It gives topic %s no id, so that topic cannot be told from another of the same name."
              .formatted(topic.name()));
    }
    return new TopicState(topic.name(), topic.topicId().toString(), partitions(topic, moves));
  }

  /** In order of their number. */
  public static List<Partition> partitions(
      TopicDescription topic, Map<TopicPartition, PartitionReassignment> moves) {
    List<Partition> partitions = new ArrayList<>(topic.partitions().size());
    for (TopicPartitionInfo info : topic.partitions()) {
      PartitionReassignment move =
          moves.isEmpty() ? null : moves.get(new TopicPartition(topic.name(), info.partition()));
      partitions.add(
          new Partition(
              info.partition(),
              info.leader() == null || info.leader().id() < 0 ? null : info.leader().id(),
              move == null ? ids(info.replicas(), false) : List.copyOf(move.replicas()),
              ids(info.isr(), true),
              info.elr() == null ? null : ids(info.elr(), true),
              move == null ? List.of() : List.copyOf(move.addingReplicas()),
              move == null ? List.of() : List.copyOf(move.removingReplicas())));
    }
    partitions.sort(Comparator.comparingInt(Partition::id));
    return List.copyOf(partitions);
  }

  private static List<Integer> ids(List<Node> nodes, boolean sorted) {
    Integer[] ids = new Integer[nodes.size()];
    Arrays.setAll(ids, i -> nodes.get(i).id());
    if (sorted) {
      Arrays.sort(ids);
    }
    return List.of(ids);
  }
}
