package dev.castellan.core.report;

import dev.castellan.crds.Api;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicSpec;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The parts of a KafkaTopic's manifest that a plan depends on, in the manifest's own form. */
public record TopicProposal(@Nullable Metadata metadata, @Nullable KafkaTopicSpec spec) {
  /** The name, and Castellan's annotations. */
  public record Metadata(@Nullable String name, @Nullable Map<String, String> annotations) {
    private static final int LONGEST_NAME = 253;

    /** The API server has not checked a proposal, and a plan copies names many times. */
    static void checkLength(@Nullable String name) {
      if (name != null && name.length() > LONGEST_NAME) {
        throw new IllegalArgumentException("a name has more than " + LONGEST_NAME + " characters");
      }
    }

    static Metadata of(HasMetadata resource) {
      Map<String, String> annotations =
          new HashMap<>(
              Objects.requireNonNullElse(resource.getMetadata().getAnnotations(), Map.of()));
      annotations.keySet().removeIf(key -> !key.startsWith(Api.GROUP));
      return new Metadata(resource.getMetadata().getName(), annotations);
    }

    static ObjectMeta in(String namespace, @Nullable Metadata metadata) {
      if (metadata == null || metadata.name() == null) {
        throw new IllegalArgumentException("a resource has no name");
      }
      checkLength(metadata.name());
      return new ObjectMetaBuilder()
          .withNamespace(namespace)
          .withName(metadata.name())
          .addToAnnotations(metadata.annotations())
          .build();
    }
  }

  public static TopicProposal of(KafkaTopic topic) {
    return new TopicProposal(Metadata.of(topic), topic.getSpec());
  }

  /** The resource as it would be applied. Throws IllegalArgumentException if it has no name. */
  public KafkaTopic in(String namespace) {
    KafkaTopic topic = new KafkaTopic();
    topic.setMetadata(Metadata.in(namespace, metadata));
    topic.setSpec(spec);
    return topic;
  }
}
