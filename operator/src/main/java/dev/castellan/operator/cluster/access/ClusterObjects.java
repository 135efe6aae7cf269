package dev.castellan.operator.cluster.access;

import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.pki.Secrets;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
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
final class ClusterObjects {
  /** Lists the annotations that came from the spec, so that they go when they leave it. */
  private static final String DECLARED = "castellan.dev/declared-annotations";

  private final KubernetesClient client;
  private final KafkaCluster cluster;

  ClusterObjects(KubernetesClient client, KafkaCluster cluster) {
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
    if (found != null
        && !found.getMetadata().getLabels().entrySet().containsAll(selector().entrySet())) {
      throw new InvalidAccessException(
          "The "
              + found.getKind()
              + " "
              + name
              + " exists and was not made for this cluster, so the operator will not overwrite it. Delete it, or give the cluster another name.");
    }
    return found;
  }

  <T extends HasMetadata> List<T> list(Class<T> type) {
    return client
        .resources(type)
        .inNamespace(names().namespace())
        .withLabels(selector())
        .list()
        .getItems();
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
        .withOwnerReferences(
            new OwnerReferenceBuilder()
                .withApiVersion(cluster.getApiVersion())
                .withKind(cluster.getKind())
                .withName(names().cluster())
                .withUid(cluster.getMetadata().getUid())
                .withController(true)
                .build());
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
