package dev.castellan.core.marker;

import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.marker.Marker.Declared;
import dev.castellan.core.marker.Marker.Owner;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The namespace that a topic belongs to, and what it lets tenants do. The guard and the planner of
 * users both go by it.
 *
 * @param resource the name of the KafkaTopic
 * @param sharedWith empty unless the KafkaTopic manages the topic
 */
public record TopicNamespace(
    String namespace, String resource, Map<String, Set<String>> sharedWith) {

  /** Null for a topic that no KafkaTopic has, had until it was closed, or asks for. */
  public static @Nullable TopicNamespace of(String topic, MarkerSet markers) {
    Owner owner = markers.owner(topic);
    if (owner != null) {
      return new TopicNamespace(owner.namespace(), owner.name(), owner.sharedWith());
    }
    Closed closed = markers.closed(topic);
    if (closed != null && !closed.isPlaceholder()) {
      return new TopicNamespace(closed.namespace(), closed.name(), Map.of());
    }
    Declared declared = markers.find(Declared.class, topic);
    return declared == null
        ? null
        : new TopicNamespace(declared.namespace(), declared.name(), Map.of());
  }

  /**
   * Whether a tenant's users may have an operation, with what that implies in Kafka's ACLs.
   *
   * @param operation by Kafka's name, such as DESCRIBE_CONFIGS
   */
  public boolean allows(String tenant, String operation) {
    Set<String> shared = sharedWith.getOrDefault(tenant, Set.of());
    return namespace.equals(tenant)
        || shared.stream().anyMatch(granted -> AclNames.covers(granted, operation));
  }
}
