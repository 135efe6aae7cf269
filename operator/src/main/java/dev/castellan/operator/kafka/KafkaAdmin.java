package dev.castellan.operator.kafka;

import dev.castellan.core.model.TopicState;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.AlterConfigsResult;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreatePartitionsOptions;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.DeleteTopicsOptions;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeClusterResult;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.DescribeLogDirsOptions;
import org.apache.kafka.clients.admin.DescribeMetadataQuorumOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsResult;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.ListPartitionReassignmentsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.LogDirDescription;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.PartitionReassignment;
import org.apache.kafka.clients.admin.QuorumInfo;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TopicListing;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;

/**
 * The Admin requests that several readers and writers send, each with this timeout. {@link
 * KafkaFutures} awaits the futures.
 */
public record KafkaAdmin(Admin admin, int timeoutMs) {
  public static final int TIMEOUT_MS = 10_000;
  public static final ConfigResource ALL_BROKERS =
      new ConfigResource(ConfigResource.Type.BROKER, "");

  /** Each resource's answer holds every setting that Kafka has, set or not. */
  private static final int CONFIGS_PER_REQUEST = 200;

  public KafkaAdmin(Admin admin) {
    this(admin, TIMEOUT_MS);
  }

  public static ConfigResource topic(String name) {
    return new ConfigResource(ConfigResource.Type.TOPIC, name);
  }

  public static ConfigResource broker(int id) {
    return new ConfigResource(ConfigResource.Type.BROKER, Integer.toString(id));
  }

  /** A null value removes the setting. */
  public static AlterConfigOp change(String key, @Nullable String value) {
    return new AlterConfigOp(
        new ConfigEntry(key, value),
        value == null ? AlterConfigOp.OpType.DELETE : AlterConfigOp.OpType.SET);
  }

  /** Lists no fenced broker. */
  public DescribeClusterResult describeCluster() {
    return describeCluster(new DescribeClusterOptions());
  }

  private DescribeClusterResult describeCluster(DescribeClusterOptions options) {
    return admin.describeCluster(options.timeoutMs(timeoutMs));
  }

  /** The fenced ones too, except on a Kafka before 4.0. */
  public Collection<Node> registeredBrokers() {
    KafkaResult<Collection<Node>> all = brokers(true);
    return (all.isDeniedOrUnsupported() ? brokers(false) : all).orThrow();
  }

  private KafkaResult<Collection<Node>> brokers(boolean withFenced) {
    var options = new DescribeClusterOptions().includeFencedBrokers(withFenced);
    return KafkaResult.to(KafkaFutures.soonest(() -> describeCluster(options).nodes()));
  }

  /** What the operator may do on the cluster resource. */
  KafkaFuture<Set<AclOperation>> authorizedOperations() {
    return describeCluster(new DescribeClusterOptions().includeAuthorizedOperations(true))
        .authorizedOperations();
  }

  public KafkaFuture<QuorumInfo> describeQuorum() {
    return admin
        .describeMetadataQuorum(new DescribeMetadataQuorumOptions().timeoutMs(timeoutMs))
        .quorumInfo();
  }

  public Map<Integer, KafkaFuture<Map<String, LogDirDescription>>> describeLogDirs(
      Collection<Integer> brokers) {
    return admin
        .describeLogDirs(brokers, new DescribeLogDirsOptions().timeoutMs(timeoutMs))
        .descriptions();
  }

  /** The internal ones too. */
  public KafkaFuture<Collection<TopicListing>> listTopics() {
    return admin
        .listTopics(new ListTopicsOptions().listInternal(true).timeoutMs(timeoutMs))
        .listings();
  }

  public KafkaFuture<Map<TopicPartition, PartitionReassignment>> listReassignments() {
    return admin
        .listPartitionReassignments(new ListPartitionReassignmentsOptions().timeoutMs(timeoutMs))
        .reassignments();
  }

  public Map<String, KafkaFuture<TopicDescription>> describeTopics(Collection<String> names) {
    return admin
        .describeTopics(names, new DescribeTopicsOptions().timeoutMs(timeoutMs))
        .topicNameValues();
  }

  public Collection<KafkaFuture<TopicDescription>> describeTopicIds(Collection<Uuid> ids) {
    var options = new DescribeTopicsOptions().timeoutMs(timeoutMs);
    return admin.describeTopics(TopicCollection.ofTopicIds(ids), options).topicIdValues().values();
  }

  public CreateTopicsResult createTopics(Collection<NewTopic> topics) {
    return admin.createTopics(topics, new CreateTopicsOptions().timeoutMs(timeoutMs));
  }

  Map<String, KafkaFuture<Void>> createPartitions(
      Map<String, NewPartitions> topics, boolean dryRun) {
    var options = new CreatePartitionsOptions().validateOnly(dryRun).timeoutMs(timeoutMs);
    return admin.createPartitions(topics, options).values();
  }

  /** Returns the failures. */
  public Map<Uuid, KafkaException> deleteTopics(Collection<Uuid> ids) {
    var options = new DeleteTopicsOptions().timeoutMs(timeoutMs);
    return KafkaFutures.failures(
        admin.deleteTopics(TopicCollection.ofTopicIds(ids), options).topicIdValues());
  }

  public Map<TopicPartition, KafkaFuture<ListOffsetsResultInfo>> listOffsets(
      Map<TopicPartition, OffsetSpec> partitions) {
    var result = admin.listOffsets(partitions, new ListOffsetsOptions().timeoutMs(timeoutMs));
    return partitions.keySet().stream()
        .collect(Collectors.toMap(id -> id, result::partitionResult));
  }

  /** Of each partition that has a leader. */
  public Map<TopicPartition, KafkaFuture<ListOffsetsResultInfo>> listOffsets(
      Collection<TopicState> topics, Function<TopicState, OffsetSpec> kind) {
    Map<TopicPartition, OffsetSpec> partitions = new HashMap<>();
    for (TopicState topic : topics) {
      topic.partitions().stream()
          .filter(one -> !one.offline())
          .forEach(
              one -> partitions.put(new TopicPartition(topic.name(), one.id()), kind.apply(topic)));
    }
    return listOffsets(partitions);
  }

  public ListConsumerGroupOffsetsResult listGroupOffsets(Collection<String> groups) {
    return admin.listConsumerGroupOffsets(
        groups.stream()
            .collect(Collectors.toMap(id -> id, id -> new ListConsumerGroupOffsetsSpec())),
        new ListConsumerGroupOffsetsOptions().timeoutMs(timeoutMs));
  }

  public KafkaFuture<Config> describeConfig(ConfigResource resource) {
    return Objects.requireNonNull(describeBatch(List.of(resource)).get(resource));
  }

  public Config clusterDefaults() {
    return KafkaFutures.await(describeConfig(ALL_BROKERS));
  }

  /** Hands over each resource's name and result, a batch at a time, so that few are in memory. */
  public void describeConfigs(
      List<ConfigResource> resources, BiConsumer<String, KafkaResult<Config>> each) {
    for (List<ConfigResource> batch : RequestBatches.of(resources, CONFIGS_PER_REQUEST)) {
      describeBatch(batch)
          .forEach((resource, config) -> each.accept(resource.name(), KafkaResult.to(config)));
    }
  }

  private Map<ConfigResource, KafkaFuture<Config>> describeBatch(List<ConfigResource> resources) {
    return admin
        .describeConfigs(resources, new DescribeConfigsOptions().timeoutMs(timeoutMs))
        .values();
  }

  /** Makes all of the changes, or none. */
  public KafkaFuture<Void> alterConfig(ConfigResource resource, List<AlterConfigOp> changes) {
    return alterConfigs(Map.of(resource, changes), false).all();
  }

  public void alterClusterDefaults(List<AlterConfigOp> changes) {
    KafkaFutures.await(alterConfig(ALL_BROKERS, changes));
  }

  /** Makes each topic's changes all or none, and returns the failures. */
  public Map<String, KafkaException> alterTopics(
      Map<String, List<AlterConfigOp>> changes, boolean dryRun) {
    Map<ConfigResource, Collection<AlterConfigOp>> request = new HashMap<>();
    changes.forEach((name, operations) -> request.put(topic(name), operations));
    return KafkaFutures.failures(alterConfigs(request, dryRun).values()).entrySet().stream()
        .collect(Collectors.toMap(failed -> failed.getKey().name(), Map.Entry::getValue));
  }

  private AlterConfigsResult alterConfigs(
      Map<ConfigResource, Collection<AlterConfigOp>> changes, boolean dryRun) {
    return admin.incrementalAlterConfigs(
        changes, new AlterConfigsOptions().validateOnly(dryRun).timeoutMs(timeoutMs));
  }
}
