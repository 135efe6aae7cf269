package dev.castellan.operator.kafka.reassignment;

import dev.castellan.core.model.Broker;
import dev.castellan.core.placement.PlacementBroker;
import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.core.placement.ReplicaLayout;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.RequestBatches;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.TopicSizeReader;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.LogDirDescription;
import org.apache.kafka.clients.admin.PartitionReassignment;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TopicListing;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownTopicIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Reads the replicas and settings of any topic, internal and unmanaged ones too. */
public final class LayoutReader {
  private static final int TOPICS_PER_REQUEST = 1000;

  private final KafkaAdmin kafka;

  public LayoutReader(Admin admin) {
    kafka = new KafkaAdmin(admin);
  }

  /** The id of every topic, by name. */
  public Map<String, Uuid> topics() {
    return KafkaFutures.await(kafka.listTopics()).stream()
        .collect(Collectors.toMap(TopicListing::name, TopicListing::topicId));
  }

  /** The registered brokers; on a Kafka before 4.0, only the live ones. */
  public Collection<Node> brokers() {
    return kafka.registeredBrokers();
  }

  /** The partitions of these topics, without their sizes. */
  public List<PlacementPartition> partitions(Collection<Uuid> topics) {
    // A description lists old and new replicas alike, so a move at either end of the read must be
    // known, or it would pass for a higher replication factor.
    Map<TopicPartition, PartitionReassignment> moving = new HashMap<>(moving());
    List<PlacementPartition> described = new ArrayList<>();
    for (List<Uuid> batch : RequestBatches.of(topics, TOPICS_PER_REQUEST)) {
      for (KafkaFuture<TopicDescription> answer : kafka.describeTopicIds(batch)) {
        KafkaResult<TopicDescription> topic = KafkaResult.to(answer);
        if (!isDeleted(topic)) {
          described.addAll(partitions(topic.orThrow()));
        }
      }
    }
    moving.putAll(moving());
    described.replaceAll(
        partition -> {
          PartitionReassignment move = moving.get(partition.id());
          return move == null
              ? partition
              : partition.withMove(move.replicas(), move.addingReplicas(), move.removingReplicas());
        });
    return described;
  }

  /** The brokers with their free room, and the partitions of these topics with their sizes. */
  public ReplicaLayout layout(Collection<Uuid> topics) {
    Collection<Node> nodes = brokers();
    List<Integer> unfenced = nodes.stream().filter(node -> !node.isFenced()).map(Node::id).toList();
    Map<Integer, KafkaFuture<Map<String, LogDirDescription>>> disks =
        kafka.describeLogDirs(unfenced);
    Map<TopicPartition, Long> sizes = new HashMap<>();
    List<PlacementBroker> brokers =
        nodes.stream().map(node -> broker(node, disks.get(node.id()), sizes)).toList();
    return new ReplicaLayout(
        brokers,
        partitions(topics).stream().map(p -> p.withBytes(sizes.getOrDefault(p.id(), 0L))).toList());
  }

  /** Skips the topics that are gone, and returns those that Kafka refuses to describe. */
  Map<String, KafkaException> topicConfigs(
      Set<String> names, BiConsumer<String, TopicConfig> each) {
    Map<String, KafkaException> refused = new HashMap<>();
    kafka.describeConfigs(
        names.stream().map(KafkaAdmin::topic).toList(),
        (topic, result) -> {
          KafkaException failure = result.failure();
          if (failure != null && RefusedReassignments.isFinal(failure)) {
            refused.put(topic, failure);
          } else if (!isDeleted(result)) {
            each.accept(topic, TopicReader.config(result.orThrow(), new HashMap<>()));
          }
        });
    return refused;
  }

  Map<TopicPartition, PartitionReassignment> moving() {
    return KafkaFutures.await(kafka.listReassignments());
  }

  static List<PlacementPartition> partitions(TopicDescription topic) {
    return TopicReader.partitions(topic, Map.of()).stream()
        .map(partition -> new PlacementPartition(topic.name(), partition, 0))
        .toList();
  }

  private static boolean isDeleted(KafkaResult<?> topic) {
    return topic.failure() instanceof UnknownTopicIdException
        || topic.failure() instanceof UnknownTopicOrPartitionException;
  }

  private static PlacementBroker broker(
      Node node,
      @Nullable KafkaFuture<Map<String, LogDirDescription>> answer,
      Map<TopicPartition, Long> sizes) {
    Broker alive = new Broker(node.id(), node.host(), node.rack(), true);
    PlacementBroker down =
        new PlacementBroker(new Broker(node.id(), node.host(), node.rack(), false), false, 0, 0);
    KafkaResult<Map<String, LogDirDescription>> result =
        answer == null ? null : KafkaResult.to(answer);
    if (result == null || result.failure() instanceof RetriableException) {
      return down;
    }
    if (result.isDeniedOrUnsupported()) {
      // Hosted clusters often hide their disks; their provider answers for the room.
      return new PlacementBroker(alive, false, Long.MAX_VALUE, 0);
    }
    List<LogDirDescription> disks =
        result.orThrow().values().stream().filter(disk -> disk.error() == null).toList();
    TopicSizeReader.keepLargest(disks, sizes);
    return disks.isEmpty()
        ? down
        : new PlacementBroker(
            alive,
            disks.stream().allMatch(LogDirDescription::isCordoned),
            disks.stream()
                .mapToLong(
                    disk ->
                        PlacementBroker.room(
                            disk.totalBytes().orElse(0), disk.usableBytes().orElse(Long.MAX_VALUE)))
                .max()
                .orElse(0),
            disks.stream().mapToLong(disk -> disk.totalBytes().orElse(0)).sum());
  }
}
