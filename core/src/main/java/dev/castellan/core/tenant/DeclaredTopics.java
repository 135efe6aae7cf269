package dev.castellan.core.tenant;

import dev.castellan.core.marker.Marker.Declared;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.crds.topic.KafkaTopic;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Finds the topics that a KafkaTopic asks for but has yet to get, and that a tenant could reach.
 */
public final class DeclaredTopics {
  private static final Comparator<KafkaTopic> OLDEST_FIRST =
      Comparator.comparing(
              (KafkaTopic topic) -> String.valueOf(topic.getMetadata().getCreationTimestamp()))
          .thenComparing(topic -> topic.getMetadata().getNamespace())
          .thenComparing(topic -> topic.getMetadata().getName());

  private DeclaredTopics() {}

  /**
   * The markers that there should be, by topic. A resource counts only for a name that its
   * namespace may use, so that nobody can cut a tenant off by declaring its topics.
   *
   * @param topics the cluster's
   * @param prefixes by namespace, those of the tenants that have users
   */
  public static Map<String, Declared> of(
      Collection<KafkaTopic> topics,
      MarkerSet markers,
      Map<String, String> prefixes,
      Function<String, Optional<Tenancy>> tenancies) {
    Map<String, Declared> declared = new HashMap<>();
    topics.stream()
        .filter(topic -> markers.owner(topic.topicName()) == null)
        .filter(topic -> !topic.isMarkedForDeletion() && !topic.onlyRequests())
        .sorted(OLDEST_FIRST)
        .forEach(
            topic -> {
              String name = topic.topicName();
              String namespace = topic.getMetadata().getNamespace();
              if (tenancies
                  .apply(namespace)
                  .filter(terms -> terms.covers(name) && !terms.overlaps())
                  .isPresent()) {
                declared.putIfAbsent(
                    name, new Declared(name, namespace, topic.getMetadata().getName()));
              }
            });
    declared.values().removeIf(topic -> !isWithinAnothers(topic, prefixes));
    return declared;
  }

  private static boolean isWithinAnothers(Declared topic, Map<String, String> prefixes) {
    return prefixes.entrySet().stream()
        .anyMatch(
            tenant ->
                !tenant.getKey().equals(topic.namespace())
                    && topic.topic().startsWith(tenant.getValue()));
  }
}
