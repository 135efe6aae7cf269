package dev.castellan.operator.kafka.reassign;

import dev.castellan.core.placement.Broker;
import dev.castellan.core.placement.Layout;
import dev.castellan.core.placement.Partition;
import dev.castellan.operator.kafka.Batches;
import dev.castellan.operator.kafka.connect.Answers;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeLogDirsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListPartitionReassignmentsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.LogDirDescription;
import org.apache.kafka.clients.admin.PartitionReassignment;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TopicListing;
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

/** Reads where every replica is, those of internal and unmanaged topics too. */
public final class LayoutReader {
  /** The longest wait for one answer. */
  public static final int TIMEOUT_MS = 10_000;

  private static final int TOPICS_PER_REQUEST = 1000;

  private final Admin admin;

  public LayoutReader(Admin admin) {
    this.admin = admin;
  }

  /** The id of every topic, by name. */
  public Map<String, Uuid> topics() {
    return Answers.await(
            admin
                .listTopics(new ListTopicsOptions().listInternal(true).timeoutMs(TIMEOUT_MS))
                .listings())
        .stream()
        .collect(Collectors.toMap(TopicListing::name, TopicListing::topicId));
  }

  /** The registered brokers; on a Kafka before 4.0, only the live ones. */
  public Collection<Node> brokers() {
    DescribeClusterOptions options = new DescribeClusterOptions().timeoutMs(TIMEOUT_MS);
    try {
      return Answers.await(admin.describeCluster(options.includeFencedBrokers(true)).nodes());
    } catch (UnsupportedVersionException older) {
      return Answers.await(admin.describeCluster(options.includeFencedBrokers(false)).nodes());
    }
  }

  /** The partitions of these topics, without their sizes. */
  public List<Partition> partitions(Collection<Uuid> topics) {
    // A description lists old and new replicas alike, so a move at either end of the read must be
    // known, or it would pass for a higher replication factor.
    Map<TopicPartition, PartitionReassignment> moving = new HashMap<>(moving());
    List<Partition> described = new ArrayList<>();
    Batches.of(topics, TOPICS_PER_REQUEST).forEach(batch -> describe(batch, described));
    moving.putAll(moving());
    described.replaceAll(
        partition -> {
          PartitionReassignment move = moving.get(partition.id());
          return move == null
              ? partition
              : new Partition(
                  partition.id(),
                  move.replicas(),
                  move.addingReplicas(),
                  move.removingReplicas(),
                  partition.isr(),
                  partition.leader(),
                  0);
        });
    return described;
  }

  /** The brokers with their free room, and the partitions of these topics with their sizes. */
  public Layout layout(Collection<Uuid> topics) {
    Collection<Node> nodes = brokers();
    List<Integer> unfenced = nodes.stream().filter(node -> !node.isFenced()).map(Node::id).toList();
    Map<Integer, KafkaFuture<Map<String, LogDirDescription>>> disks =
        admin
            .describeLogDirs(unfenced, new DescribeLogDirsOptions().timeoutMs(TIMEOUT_MS))
            .descriptions();
    Map<TopicPartition, Long> sizes = new HashMap<>();
    List<Broker> brokers =
        nodes.stream().map(node -> broker(node, disks.get(node.id()), sizes)).toList();
    return new Layout(
        brokers,
        partitions(topics).stream().map(p -> p.withBytes(sizes.getOrDefault(p.id(), 0L))).toList());
  }

  Map<TopicPartition, PartitionReassignment> moving() {
    return Answers.await(
        admin
            .listPartitionReassignments(
                new ListPartitionReassignmentsOptions().timeoutMs(TIMEOUT_MS))
            .reassignments());
  }

  private void describe(List<Uuid> ids, List<Partition> into) {
    for (KafkaFuture<TopicDescription> answer :
        admin
            .describeTopics(
                TopicCollection.ofTopicIds(ids), new DescribeTopicsOptions().timeoutMs(TIMEOUT_MS))
            .topicIdValues()
            .values()) {
      TopicDescription topic;
      try {
        topic = Answers.await(answer);
      } catch (UnknownTopicIdException | UnknownTopicOrPartitionException deletedMeanwhile) {
        continue;
      }
      for (TopicPartitionInfo info : topic.partitions()) {
        into.add(
            new Partition(
                new TopicPartition(topic.name(), info.partition()),
                info.replicas().stream().map(Node::id).toList(),
                List.of(),
                List.of(),
                info.isr().stream().map(Node::id).toList(),
                info.leader() == null ? Partition.NO_LEADER : info.leader().id(),
                0));
      }
    }
  }

  private static Broker broker(
      Node node,
      @Nullable KafkaFuture<Map<String, LogDirDescription>> answer,
      Map<TopicPartition, Long> sizes) {
    String rack = node.hasRack() ? node.rack() : "";
    Broker down = new Broker(node.id(), rack, false, false, 0);
    if (answer == null) {
      return down;
    }
    List<LogDirDescription> disks;
    try {
      disks = Answers.await(answer).values().stream().filter(disk -> disk.error() == null).toList();
    } catch (AuthorizationException | UnsupportedVersionException hidden) {
      // Hosted clusters often hide their disks; their provider answers for the room.
      return new Broker(node.id(), rack, true, false, Long.MAX_VALUE);
    } catch (RetriableException silent) {
      return down;
    }
    disks.forEach(
        disk ->
            disk.replicaInfos()
                .forEach((id, replica) -> sizes.merge(id, replica.size(), Math::max)));
    return disks.isEmpty()
        ? down
        : new Broker(
            node.id(),
            rack,
            true,
            disks.stream().allMatch(LogDirDescription::isCordoned),
            disks.stream()
                .mapToLong(
                    disk ->
                        Broker.room(
                            disk.totalBytes().orElse(0), disk.usableBytes().orElse(Long.MAX_VALUE)))
                .max()
                .orElse(0));
  }
}
