package dev.castellan.core.tenant;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.crds.topic.KafkaTopic;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Tells whose each topic is on an external cluster, where status takes the place of markers. */
public final class ExternalTopicOwners {
  private ExternalTopicOwners() {}

  /**
   * The owner and declared markers that a cluster with the guard would hold.
   *
   * @param topics the cluster's
   * @param prefixes by namespace, those of the tenants that have users
   */
  public static MarkerSet of(
      Collection<KafkaTopic> topics,
      Map<String, String> prefixes,
      Function<String, Optional<Tenancy>> tenancies) {
    MarkerSet markers = new MarkerSet();
    topics.stream()
        .filter(topic -> topic.status().topicId() != null)
        .sorted(DeclaredTopics.OLDEST_FIRST)
        .forEachOrdered(
            topic -> {
              if (markers.owner(topic.topicName()) == null) {
                markers.add(markers.successor(owner(topic)));
              }
            });
    DeclaredTopics.of(topics, markers, prefixes, tenancies)
        .values()
        .forEach(declared -> markers.add(markers.successor(declared)));
    return markers;
  }

  /** As much of a KafkaTopic's owner marker as tenants' access depends on. */
  public static Marker.Owner owner(KafkaTopic topic) {
    return new Marker.Owner(
        topic.topicName(),
        topic.getMetadata().getNamespace(),
        topic.getMetadata().getName(),
        null,
        Set.of(),
        false,
        false,
        TopicSharing.declared(topic.spec()));
  }
}
