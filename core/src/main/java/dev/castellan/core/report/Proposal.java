package dev.castellan.core.report;

import dev.castellan.crds.Api;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicSpec;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The parts of a KafkaTopic's manifest that a plan depends on, in the manifest's own form. */
public record Proposal(@Nullable Metadata metadata, @Nullable KafkaTopicSpec spec) {
  /** The name, and Castellan's annotations. */
  public record Metadata(@Nullable String name, @Nullable Map<String, String> annotations) {}

  public static Proposal of(KafkaTopic topic) {
    Map<String, String> annotations =
        new HashMap<>(Objects.requireNonNullElse(topic.getMetadata().getAnnotations(), Map.of()));
    annotations.keySet().removeIf(key -> !key.startsWith(Api.GROUP));
    return new Proposal(new Metadata(topic.getMetadata().getName(), annotations), topic.getSpec());
  }

  /** The resource as it would be applied. Throws IllegalArgumentException if it has no name. */
  public KafkaTopic in(String namespace) {
    if (metadata == null || metadata.name() == null) {
      throw new IllegalArgumentException("a KafkaTopic has no name");
    }
    KafkaTopic topic = new KafkaTopic();
    topic.setMetadata(
        new ObjectMetaBuilder()
            .withNamespace(namespace)
            .withName(metadata.name())
            .addToAnnotations(metadata.annotations())
            .build());
    topic.setSpec(spec);
    return topic;
  }
}
