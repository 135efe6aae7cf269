package dev.castellan.operator.cluster.access;

import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.workload.WorkloadOwner;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the objects made for one cluster, and never one that belongs to someone else.
 */
final class OwnedObjectClient {
  /** Lists the annotations that came from the spec, so that they go when they leave it. */
  private static final String DECLARED = "castellan.dev/declared-annotations";

  private final KubernetesClient client;
  private final KafkaCluster cluster;

  OwnedObjectClient(KubernetesClient client, KafkaCluster cluster) {
    this.client = client;
    this.cluster = cluster;
  }

  KafkaCluster cluster() {
    return cluster;
  }

  ClusterNames names() {
    return ClusterNames.of(cluster);
  }

  /**
   * @throws InvalidAccessException when the name is taken by an object that is not this cluster's
   */
  <T extends HasMetadata> @Nullable T get(Class<T> type, String name) {
    T found = client.resources(type).inNamespace(names().namespace()).withName(name).get();
    if (found != null && !isOwn(found)) {
      throw new InvalidAccessException(
          ("The %s %s exists and was not made for this cluster, so the operator will not overwrite it. "
                  + "If it is this cluster's own and has lost its labels, as in a restore, label it %s=%s and %s=%s. "
                  + "Otherwise ask its owner to move it to another name, or give a new cluster another name.")
              .formatted(
                  found.getKind(),
                  name,
                  Labels.CLUSTER,
                  names().cluster(),
                  Labels.MANAGED_BY,
                  Labels.CASTELLAN));
    }
    return found;
  }

  /** Empty also when the name is someone else's. */
  <T extends HasMetadata> Optional<T> findOwn(Class<T> type, String name) {
    return Optional.ofNullable(
            client.resources(type).inNamespace(names().namespace()).withName(name).get())
        .filter(this::isOwn);
  }

  <T extends HasMetadata> List<T> list(Class<T> type) {
    return client
        .resources(type)
        .inNamespace(names().namespace())
        .withLabels(selector())
        .list()
        .getItems();
  }

  private boolean isOwn(HasMetadata object) {
    return object.getMetadata().getLabels().entrySet().containsAll(selector().entrySet());
  }

  private Map<String, String> selector() {
    return Map.of(Labels.CLUSTER, names().cluster(), Labels.MANAGED_BY, Labels.CASTELLAN);
  }

  /**
   * The metadata of an object that goes with the cluster, over whatever others have added to it.
   */
  ObjectMetaBuilder metadata(
      @Nullable HasMetadata current, String name, Map<String, String> annotations) {
    ObjectMetaBuilder metadata =
        current == null ? new ObjectMetaBuilder() : new ObjectMetaBuilder(current.getMetadata());
    Optional.ofNullable(current)
        .map(object -> Annotations.get(object, DECLARED))
        .ifPresent(keys -> List.of(keys.split(",")).forEach(metadata::removeFromAnnotations));
    metadata.removeFromAnnotations(DECLARED).addToAnnotations(annotations);
    if (!annotations.isEmpty()) {
      metadata.addToAnnotations(DECLARED, String.join(",", new TreeSet<>(annotations.keySet())));
    }
    return metadata
        .withNamespace(names().namespace())
        .withName(name)
        .addToLabels(Labels.ofCluster(names().cluster()))
        .withOwnerReferences(WorkloadOwner.referenceTo(cluster));
  }

  /** Makes a Secret that goes with the cluster hold exactly these files. */
  void writeSecret(
      @Nullable Secret current,
      String name,
      Map<String, String> annotations,
      Map<String, String> files) {
    writeSecret(current, metadata(current, name, annotations).build(), files);
  }

  void writeSecret(@Nullable Secret current, ObjectMeta metadata, Map<String, String> files) {
    write(
        current,
        (current == null ? new SecretBuilder() : new SecretBuilder(current))
            .withMetadata(metadata)
            .withData(Secrets.data(files))
            .build());
  }

  /** Writes unless nothing differs. Fails if the object changed after it was read. */
  <T extends HasMetadata> T write(@Nullable T current, T wanted) {
    if (current == null) {
      return client.resource(wanted).create();
    }
    var json = client.getKubernetesSerialization();
    return json.convertValue(current, Map.class).equals(json.convertValue(wanted, Map.class))
        ? current
        : client.resource(wanted).update();
  }

  void delete(HasMetadata object) {
    client.resource(object).delete();
  }

  /** The text of a Secret that the spec names. */
  Map<String, String> namedSecret(String field, String name) {
    return Secrets.named(client, names().namespace(), field, name);
  }
}
