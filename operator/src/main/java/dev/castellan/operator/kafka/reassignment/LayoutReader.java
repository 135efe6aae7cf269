package dev.castellan.operator.kafka.reassignment;

import dev.castellan.core.model.Broker;
import dev.castellan.core.model.Partition;
import dev.castellan.core.placement.PlacementBroker;
import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.core.placement.ReplicaLayout;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.RequestBatches;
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
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.LogDirDescription;
import org.apache.kafka.clients.admin.PartitionReassignment;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TopicListing;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownTopicIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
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
    RequestBatches.of(topics, TOPICS_PER_REQUEST).forEach(batch -> describe(batch, described));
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
        kafka.describeLogDirs(unfenced).descriptions();
    Map<TopicPartition, Long> sizes = new HashMap<>();
    List<PlacementBroker> brokers =
        nodes.stream().map(node -> broker(node, disks.get(node.id()), sizes)).toList();
    return new ReplicaLayout(
        brokers,
        partitions(topics).stream().map(p -> p.withBytes(sizes.getOrDefault(p.id(), 0L))).toList());
  }

  /** Skips the topics that are gone, and returns those that Kafka refuses to describe. */
  Map<String, KafkaException> topicConfigs(Set<String> names, BiConsumer<String, Config> each) {
    Map<String, KafkaException> refused = new HashMap<>();
    kafka.describeConfigs(
        names.stream().map(KafkaAdmin::topic).toList(),
        (topic, result) -> {
          KafkaException failure = result.failure();
          if (failure != null && RefusedReassignments.isFinal(failure)) {
            refused.put(topic, failure);
          } else if (!(failure instanceof UnknownTopicOrPartitionException)) {
            each.accept(topic, result.orThrow());
          }
        });
    return refused;
  }

  Map<TopicPartition, PartitionReassignment> moving() {
    return KafkaFutures.await(kafka.listReassignments());
  }

  private void describe(List<Uuid> ids, List<PlacementPartition> into) {
    for (KafkaFuture<TopicDescription> answer :
        kafka
            .admin()
            .describeTopics(
                TopicCollection.ofTopicIds(ids),
                new DescribeTopicsOptions().timeoutMs(kafka.timeoutMs()))
            .topicIdValues()
            .values()) {
      TopicDescription topic;
      try {
        topic = KafkaFutures.await(answer);
      } catch (UnknownTopicIdException | UnknownTopicOrPartitionException deletedMeanwhile) {
        continue;
      }
      for (TopicPartitionInfo info : topic.partitions()) {
        Node leader = info.leader();
        Partition state =
            new Partition(
                info.partition(),
                leader == null || leader.id() < 0 ? null : leader.id(),
                ids(info.replicas()),
                ids(info.isr()),
                info.elr() == null ? null : ids(info.elr()),
                List.of(),
                List.of());
        into.add(new PlacementPartition(topic.name(), state, 0));
      }
    }
  }

  static List<Integer> ids(@Nullable List<Node> nodes) {
    return nodes == null ? List.of() : nodes.stream().map(Node::id).toList();
  }

  private static PlacementBroker broker(
      Node node,
      @Nullable KafkaFuture<Map<String, LogDirDescription>> answer,
      Map<TopicPartition, Long> sizes) {
    Broker alive = new Broker(node.id(), node.host(), node.rack(), true);
    PlacementBroker down =
        new PlacementBroker(new Broker(node.id(), node.host(), node.rack(), false), false, 0);
    if (answer == null) {
      return down;
    }
    List<LogDirDescription> disks;
    try {
      disks =
          KafkaFutures.await(answer).values().stream()
              .filter(disk -> disk.error() == null)
              .toList();
    } catch (AuthorizationException | UnsupportedVersionException hidden) {
      // Hosted clusters often hide their disks; their provider answers for the room.
      return new PlacementBroker(alive, false, Long.MAX_VALUE);
    } catch (RetriableException silent) {
      return down;
    }
    disks.forEach(
        disk ->
            disk.replicaInfos()
                .forEach((id, replica) -> sizes.merge(id, replica.size(), Math::max)));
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
                .orElse(0));
  }
}
