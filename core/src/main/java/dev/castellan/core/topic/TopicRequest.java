package dev.castellan.core.topic;

import dev.castellan.core.marker.Marker;
import dev.castellan.crds.topic.KafkaTopic;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A KafkaTopic as one of those that ask for a name.
 *
 * @param arrival orders the resources that were created in the same second
 */
public record TopicRequest(
    KafkaTopic resource, DesiredTopic desired, TopicOwnership ownership, long arrival) {

  /** A resource that is not applied yet counts as the youngest. */
  String createdAt() {
    return Objects.requireNonNullElse(resource.getMetadata().getCreationTimestamp(), "9999");
  }

  /** A deletion raises the generation too. */
  boolean isEdited() {
    return Objects.requireNonNullElse(resource.getMetadata().getGeneration(), 1L)
        > (resource.isMarkedForDeletion() ? 2 : 1);
  }

  boolean isNamedBy(Marker.@Nullable Owner owner) {
    return owner != null && owner.isResource(desired.namespace(), resource.getMetadata().getName());
  }
}
