package dev.castellan.operator.connector;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.core.connector.SinkOffsets;
import dev.castellan.core.connector.SinkOffsets.Offset;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.connect.KafkaConnect;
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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Keeps a copy of one sink's offsets, since Kafka expires those of an empty group. The ConfigMap
 * has no owner, so it outlives the KafkaConnector and the KafkaConnect.
 */
record SavedOffsets(
    ConnectorContext context, KafkaConnect connect, ConnectorClient api, String connector) {
  private static final String KEY = "offsets.json";

  boolean exist() {
    return configMap().get() != null;
  }

  /** What Kafka has expired already stays in the copy. */
  void save(String group) {
    SinkOffsets committed = committed(group);
    List<Offset> all = new ArrayList<>(committed.offsets());
    read().ifPresent(saved -> all.addAll(missing(saved, committed)));
    if (all.isEmpty()) {
      drop();
      return;
    }
    ConfigMap wanted =
        new ConfigMapBuilder()
            .withNewMetadata()
            .withNamespace(namespace())
            .withName(name())
            .addToLabels(Labels.MANAGED_BY, Labels.CASTELLAN)
            .endMetadata()
            .addToData(
                KEY,
                context.client().getKubernetesSerialization().asJson(new SinkOffsets(group, all)))
            .build();
    context
        .client()
        .resource(wanted)
        .createOr(existing -> existing.patch(PatchContext.of(PatchType.JSON_MERGE), wanted));
  }

  /** Puts back what the group of a stopped sink has lost. Returns whether there was any. */
  boolean restore(String group) {
    List<Offset> lost = read().map(saved -> missing(saved, committed(group))).orElse(List.of());
    if (!lost.isEmpty()) {
      api.setSinkOffsets(connector, lost);
    }
    return !lost.isEmpty();
  }

  void drop() {
    configMap().delete();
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

  private SinkOffsets committed(String group) {
    JsonNode found = api.offsets(connector);
    Map<String, String> ids = topicIds(found.valueStream().map(SavedOffsets::topic));
    List<Offset> offsets = new ArrayList<>();
    for (JsonNode one : found) {
      String id = ids.get(topic(one));
      JsonNode offset = one.at("/offset/kafka_offset");
      if (id != null && offset.isNumber()) {
        int partition = one.at("/partition/kafka_partition").asInt();
        offsets.add(new Offset(topic(one), id, partition, offset.asLong()));
      }
    }
    return new SinkOffsets(group, offsets);
  }

  private static String topic(JsonNode offset) {
    return offset.at("/partition/kafka_topic").asText();
  }

  /** Leaves out the topics that do not exist. */
  private Map<String, String> topicIds(Stream<String> topics) {
    KafkaCluster cluster =
        Optional.ofNullable(connect.status().cluster())
            .flatMap(bound -> context.clusters().get(ClusterKey.of(bound, namespace())))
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
    return context.client().configMaps().inNamespace(namespace()).withName(name());
  }

  private String name() {
    return connect.getMetadata().getName() + "." + connector + ".offsets";
  }

  private String namespace() {
    return connect.getMetadata().getNamespace();
  }
}
