package dev.castellan.operator.topic.deletion;

import dev.castellan.core.topic.TopicState;
import dev.castellan.crds.topic.KafkaTopic;
import org.jspecify.annotations.Nullable;

/**
 * A KafkaTopic that is being deleted.
 *
 * @param topic the topic, if it exists, is this resource's own, and lies within what its namespace
 *     may use; otherwise null, and nothing may be deleted
 * @param successor the resource that this one was renamed to
 * @param admitted whether its namespace may use the topic's name
 * @param ownsPrefix whether no other tenant may use that name too
 */
public record Leaving(
    KafkaTopic resource,
    @Nullable TopicState topic,
    @Nullable KafkaTopic successor,
    boolean admitted,
    boolean ownsPrefix) {
  /** Equal for one resource, whatever is known of it. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Leaving leaving && uid().equals(leaving.uid());
  }

  @Override
  public int hashCode() {
    return uid().hashCode();
  }

  private String uid() {
    return resource.getMetadata().getUid();
  }
}
