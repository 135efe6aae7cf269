package dev.castellan.core.topic;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.model.Broker;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.tenant.Tenancy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Everything outside a resource that its plan depends on.
 *
 * @param topic the topic of this name; null only when it is known not to exist
 * @param config that topic's settings, as they are when retention is not suspended
 * @param nameConflict who else holds this name or one that collides with it
 * @param closed present while the topic is in the grace period of a deletion
 * @param tenancy null when the cluster does not admit the resource's namespace
 * @param partitionsElsewhere the partitions of that namespace's other topics
 */
public record TopicPlanningInput(
    @Nullable TopicState topic,
    TopicConfig config,
    @Nullable NameConflict nameConflict,
    Marker.@Nullable Closed closed,
    List<Broker> brokers,
    BrokerDefaults defaults,
    @Nullable Tenancy tenancy,
    int partitionsElsewhere) {

  /**
   * Another holder of a name.
   *
   * @param resource its KafkaTopic as namespace/name; null for an unmanaged topic
   * @param otherCluster whether that resource belongs to another KafkaCluster
   */
  public record NameConflict(String topic, @Nullable String resource, boolean otherCluster) {}
}
