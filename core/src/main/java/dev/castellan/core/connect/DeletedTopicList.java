package dev.castellan.core.connect;

import dev.castellan.core.tenant.Tenancy;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.user.Grant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The topics that a KafkaConnect's connectors may not create again. */
public final class DeletedTopicList {
  private static final int MAX_BYTES = 1_000_000;

  private DeletedTopicList() {}

  /**
   * A tenant is told only of its own topics and of those that it names. On an external cluster its
   * login may reach any.
   *
   * @param deleted the cluster's, the latest first. The oldest are left out if a ConfigMap cannot
   *     hold all.
   */
  public static List<String> of(
      KafkaConnect connect,
      KafkaCluster cluster,
      Map<String, String> namespaceLabels,
      List<String> deleted) {
    Optional<Tenancy> tenancy =
        Tenancy.of(cluster, connect.getMetadata().getNamespace(), namespaceLabels);
    List<Grant> access = Objects.requireNonNullElse(connect.spec().access(), List.of());
    boolean external = cluster.spec().external() != null;
    List<String> listed = new ArrayList<>();
    int bytes = 0;
    for (String topic : deleted) {
      if (tenancy.isPresent()
          && (external
              || tenancy.get().covers(topic)
              || access.stream().anyMatch(grant -> topic.equals(grant.topic())))) {
        bytes += topic.length() + 1;
        if (bytes > MAX_BYTES) {
          break;
        }
        listed.add(topic);
      }
    }
    return listed;
  }
}
