package dev.castellan.operator.connector;

import dev.castellan.core.connector.SinkOffsets;
import dev.castellan.core.connector.SinkOffsets.Offset;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kubernetes.ClusterKey;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a copy of one sink's offsets, since Kafka expires those of an empty group. The ConfigMap
 * has no owner, so it outlives the KafkaConnector and the KafkaConnect.
 */
record SavedOffsets(
    ConnectorContext context,
    String namespace,
    String connect,
    @Nullable ClusterRef bound,
    String connector) {
  private static final String KEY = "offsets.json";

  boolean exist() {
    return configMap().get() != null;
  }

  Optional<String> group() {
    return read().map(SinkOffsets::group);
  }

  /** What Kafka has expired already stays in the copy. Returns those offsets. */
  List<Offset> save(String group, Map<TopicPartition, Long> inKafka) {
    SinkOffsets committed = withTopicIds(group, inKafka);
    Optional<SinkOffsets> before = read();
    List<Offset> lost = before.map(saved -> missing(saved, committed)).orElse(List.of());
    var all =
        new SinkOffsets(
            group,
            Stream.concat(committed.offsets().stream(), lost.stream())
                .sorted(Comparator.comparing(Offset::topic).thenComparing(Offset::partition))
                .toList());
    if (all.offsets().isEmpty()) {
      before.ifPresent(useless -> drop());
    } else if (!before.equals(Optional.of(all))) {
      write(all);
    }
    return lost;
  }

  /** The offsets that the group has lost. Without a copy, it is not asked for its own. */
  List<Offset> lost(String group, Supplier<Map<TopicPartition, Long>> inKafka) {
    return read()
        .map(saved -> missing(saved, withTopicIds(group, inKafka.get())))
        .orElse(List.of());
  }

  void reportRestored(KafkaConnector resource) {
    context
        .events()
        .normal(resource, "OffsetsRestored", "Put back offsets that its group had lost.");
  }

  void drop() {
    configMap().delete();
  }

  private void write(SinkOffsets offsets) {
    ConfigMap wanted =
        new ConfigMapBuilder()
            .withNewMetadata()
            .withNamespace(namespace)
            .withName(name())
            .addToLabels(Labels.MANAGED_BY, Labels.CASTELLAN)
            .endMetadata()
            .addToData(KEY, context.client().getKubernetesSerialization().asJson(offsets))
            .build();
    context
        .client()
        .resource(wanted)
        .createOr(existing -> existing.patch(PatchContext.of(PatchType.JSON_MERGE), wanted));
  }

  private Optional<SinkOffsets> read() {
    return Optional.ofNullable(configMap().get())
        .map(found -> found.getData().get(KEY))
        .map(
            json ->
                context.client().getKubernetesSerialization().unmarshal(json, SinkOffsets.class));
  }

  private List<Offset> missing(SinkOffsets saved, SinkOffsets committed) {
    return saved.missingFrom(committed, topicIds(saved.offsets().stream().map(Offset::topic)));
  }

  private SinkOffsets withTopicIds(String group, Map<TopicPartition, Long> inKafka) {
    Map<String, String> ids = topicIds(inKafka.keySet().stream().map(TopicPartition::topic));
    List<Offset> offsets = new ArrayList<>();
    inKafka.forEach(
        (partition, offset) -> {
          String id = ids.get(partition.topic());
          if (id != null) {
            offsets.add(new Offset(partition.topic(), id, partition.partition(), offset));
          }
        });
    return new SinkOffsets(group, offsets);
  }

  /** Leaves out the topics that do not exist. */
  private Map<String, String> topicIds(Stream<String> topics) {
    KafkaCluster cluster =
        Optional.ofNullable(bound)
            .flatMap(named -> context.clusters().get(ClusterKey.of(named, namespace)))
            .orElseThrow(() -> new ClusterUnavailableException("The KafkaCluster is missing."));
    Map<String, String> ids = new HashMap<>();
    new KafkaAdmin(context.kafka().admin(cluster))
        .describeTopics(topics.distinct().toList())
        .forEach(
            (topic, answer) -> {
              KafkaResult<TopicDescription> result = KafkaResult.to(answer);
              if (!(result.failure() instanceof UnknownTopicOrPartitionException)) {
                ids.put(topic, result.orThrow().topicId().toString());
              }
            });
    return ids;
  }

  private Resource<ConfigMap> configMap() {
    return context.client().configMaps().inNamespace(namespace).withName(name());
  }

  private String name() {
    return connect + "." + connector + ".offsets";
  }
}
