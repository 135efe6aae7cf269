package dev.castellan.core.connect;

import dev.castellan.core.tenant.Tenancy;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.user.Grant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The topics that a KafkaConnect's connectors may not create again. */
public final class DeletedTopicList {
  private DeletedTopicList() {}

  /**
   * A tenant is told only of its own topics and of those that it names. On an external cluster its
   * login may reach any.
   */
  public static List<String> of(
      KafkaConnect connect, KafkaCluster cluster, Map<String, String> namespaceLabels) {
    Optional<Tenancy> tenancy =
        Tenancy.of(cluster, connect.getMetadata().getNamespace(), namespaceLabels);
    List<Grant> access = Objects.requireNonNullElse(connect.spec().access(), List.of());
    boolean external = cluster.spec().external() != null;
    return Stream.ofNullable(cluster.status().tombstones())
        .flatMap(List::stream)
        .filter(tombstone -> tombstone.reappearedAt() == null)
        .map(KafkaClusterStatus.Tombstone::topic)
        .filter(
            topic ->
                tenancy
                    .filter(
                        terms ->
                            external
                                || terms.covers(topic)
                                || access.stream().anyMatch(grant -> topic.equals(grant.topic())))
                    .isPresent())
        .sorted()
        .toList();
  }
}
