package dev.castellan.operator.query;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.topic.TopicHistory;
import dev.castellan.core.topic.TopicOwnership;
import dev.castellan.crds.Api;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicSpec;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.operator.kubernetes.ClusterKey;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a KafkaTopic says of its hold on a topic, without the bulk of its status.
 *
 * @param cluster null until it has a topic
 */
record TopicOwnerSummary(
    String namespace,
    String name,
    String topic,
    @Nullable ClusterKey cluster,
    TopicOwnership claim,
    KafkaTopicSpec spec,
    Map<String, String> annotations,
    Instant created) {

  /** The claim once this spec is applied, which makes a new generation unless it is the same. */
  TopicOwnership claimFor(KafkaTopicSpec proposed) {
    return proposed.equals(spec) ? claim : claim.with(claim.history(), null);
  }

  String resource() {
    return namespace + "/" + name;
  }

  Marker.Owner marker() {
    return markerFor(name);
  }

  /** The marker once a resource of this name has the topic. */
  Marker.Owner markerFor(String resource) {
    return new Marker.Owner(
        topic, namespace, resource, claim.topicId(), claim.keys(), false, false);
  }

  static TopicOwnerSummary of(KafkaTopic resource) {
    KafkaTopicStatus status = resource.status();
    String namespace = resource.getMetadata().getNamespace();
    Map<String, String> annotations = new HashMap<>(resource.getMetadata().getAnnotations());
    annotations.keySet().removeIf(key -> !key.startsWith(Api.GROUP));
    return new TopicOwnerSummary(
        namespace,
        resource.getMetadata().getName(),
        resource.topicName(),
        status.topicId() == null || status.cluster() == null
            ? null
            : ClusterKey.of(status.cluster(), namespace),
        TopicOwnership.of(status)
            .with(TopicHistory.of(status), resource.getMetadata().getGeneration()),
        resource.spec(),
        Map.copyOf(annotations),
        Instant.parse(resource.getMetadata().getCreationTimestamp()));
  }
}
