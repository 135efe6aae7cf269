package dev.castellan.operator.kubernetes;

import dev.castellan.core.backup.AcceptedBackup;
import dev.castellan.core.backup.BackupJson;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.crds.Labels;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.Optional;

/**
 * Keeps each cluster's {@link AcceptedBackup} in a ConfigMap. Like the archive, that outlives both
 * spec.backup and the KafkaCluster, so that neither can come back with a shorter retention unseen.
 */
public record AcceptedBackups(KubernetesClient client) {
  private static final String KEY = "accepted.json";

  /**
   * Empty if there is none for the cluster's present id.
   *
   * @throws SpecRefusedException if the ConfigMap holds something else
   */
  public Optional<AcceptedBackup> read(KafkaCluster cluster) {
    ConfigMap stored =
        client
            .configMaps()
            .inNamespace(cluster.getMetadata().getNamespace())
            .withName(name(cluster))
            .get();
    try {
      return Optional.ofNullable(stored)
          .map(found -> found.getData().getOrDefault(KEY, "").getBytes(StandardCharsets.UTF_8))
          .map(json -> BackupJson.read(json, AcceptedBackup.class))
          .filter(accepted -> Objects.equals(accepted.clusterId(), cluster.status().clusterId()));
    } catch (IllegalArgumentException unreadable) {
      throw new SpecRefusedException(
          Reason.NAME_CONFLICT,
          "The ConfigMap %s does not hold the last accepted spec.backup. Check spec.backup.retention, and delete the ConfigMap; the spec then counts as approved."
              .formatted(name(cluster)));
    }
  }

  public void write(KafkaCluster cluster, AcceptedBackup accepted) {
    ConfigMap wanted =
        new ConfigMapBuilder()
            .withNewMetadata()
            .withNamespace(cluster.getMetadata().getNamespace())
            .withName(name(cluster))
            .addToLabels(Labels.BACKUP, cluster.getMetadata().getName())
            .addToLabels(Labels.MANAGED_BY, Labels.CASTELLAN)
            .endMetadata()
            .addToData(KEY, new String(BackupJson.write(accepted), StandardCharsets.UTF_8))
            .build();
    client
        .resource(wanted)
        .createOr(existing -> existing.patch(PatchContext.of(PatchType.JSON_MERGE), wanted));
  }

  /** A pool's ConfigMap has no dot in its name. */
  private static String name(KafkaCluster cluster) {
    return cluster.getMetadata().getName() + ".accepted-backup";
  }
}
