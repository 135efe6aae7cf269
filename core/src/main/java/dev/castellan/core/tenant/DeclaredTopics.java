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
  static final Comparator<KafkaTopic> OLDEST_FIRST =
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
        .map(
            one ->
                new Declared(
                    one.topicName(), one.getMetadata().getNamespace(), one.getMetadata().getName()))
        .filter(one -> mayUse(one, tenancies))
        .forEach(one -> declared.putIfAbsent(one.topic(), one));
    declared
        .values()
        .removeIf(one -> !isInAnotherTenantsPrefix(one.topic(), one.namespace(), prefixes));
    return declared;
  }

  private static boolean mayUse(Declared topic, Function<String, Optional<Tenancy>> tenancies) {
    Tenancy tenancy = tenancies.apply(topic.namespace()).orElse(null);
    return tenancy != null && tenancy.covers(topic.topic()) && !tenancy.overlaps();
  }

  /**
   * @param namespace that of the topic's KafkaTopic
   */
  public static boolean isInAnotherTenantsPrefix(
      String topic, String namespace, Map<String, String> prefixes) {
    return prefixes.entrySet().stream()
        .anyMatch(
            tenant -> !tenant.getKey().equals(namespace) && topic.startsWith(tenant.getValue()));
  }
}
