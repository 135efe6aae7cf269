package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.crds.ClusterRef;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All of Strimzi's resources in the files, and where their counterparts go.
 *
 * @param cluster the KafkaCluster to use in place of Strimzi's, if any
 * @param namespace null keeps each resource's own
 */
record StrimziSetup(
    List<StrimziResource> sources, @Nullable ClusterRef cluster, @Nullable String namespace) {
  List<StrimziResource> all(String kind) {
    return sources.stream().filter(source -> source.is(kind)).toList();
  }

  /** The resource of this name that one in that namespace means. Files may leave either out. */
  Optional<StrimziResource> find(String kind, String name, String from) {
    return all(kind).stream()
        .filter(source -> source.name().equals(name))
        .filter(source -> from.isEmpty() || isSeenFrom(source, from))
        .min(Comparator.comparing(source -> !source.namespace().equals(from)));
  }

  Optional<StrimziResource> kafkaOf(StrimziResource source) {
    return find("Kafka", source.owner(), source.namespace());
  }

  /** The KafkaUsers of this Kafka. */
  List<StrimziResource> usersOf(StrimziResource kafka) {
    return all("KafkaUser").stream()
        .filter(user -> kafkaOf(user).equals(Optional.of(kafka)))
        .toList();
  }

  /**
   * Whether its counterpart would come to belong to that of a Kafka or KafkaConnect to which it did
   * not belong: for want of a label, or since -n puts two namespaces together.
   */
  boolean joinsAnother(StrimziResource source, String kind) {
    return find(kind, source.owner(), source.namespace()).isEmpty()
        && all(kind).stream()
            .filter(other -> !other.targets.isEmpty())
            .filter(other -> source.owner().isEmpty() || other.name().equals(source.owner()))
            .map(this::namespaceOf)
            .anyMatch(
                home ->
                    home == null
                        || namespaceOf(source) == null
                        || home.equals(namespaceOf(source)));
  }

  /** Whether its counterpart is known to be in another namespace. */
  boolean moves(StrimziResource source) {
    return !source.namespace().isEmpty() && !source.namespace().equals(namespaceOf(source));
  }

  private static boolean isSeenFrom(StrimziResource source, String from) {
    return source.namespace().isEmpty()
        || source.namespace().equals(from)
        || Stream.of("topicOperator", "userOperator")
            .map(part -> source.spec().get("entityOperator", part, "watchedNamespace").peek())
            .anyMatch(from::equals);
  }

  @Nullable String namespaceOf(StrimziResource source) {
    return namespace != null || source.namespace().isEmpty() ? namespace : source.namespace();
  }

  /**
   * The namespace for a resource that uses another. A second namespace would have to be a tenant,
   * which could then grant itself access.
   */
  @Nullable String namespaceBeside(StrimziResource source, Optional<StrimziResource> used) {
    String own = namespaceOf(source);
    String other =
        used.flatMap(found -> found.targets.stream().findFirst())
            .map(target -> target.at("/metadata/namespace").textValue())
            .orElse(own);
    if (own != null && !own.equals(other)) {
      source
          .metadata()
          .get("namespace")
          .changed(
              "it moves to %s, beside its cluster, as must any Secret that it names. To keep it in %s, add that to the KafkaCluster's spec.tenants."
                  .formatted(other, own));
    }
    return other;
  }

  /** Starts the counterpart of a KafkaTopic or KafkaUser. */
  ObjectNode start(StrimziResource source) {
    ClusterRef named =
        cluster != null || source.owner().isEmpty()
            ? cluster
            : new ClusterRef(source.owner(), null);
    return add(
        source,
        source.manifest.kind(),
        source.name(),
        namespaceBeside(source, kafkaOf(source)),
        named);
  }

  /** Adds a manifest to what is made of the source. */
  static ObjectNode add(
      StrimziResource source,
      String kind,
      String name,
      @Nullable String namespace,
      @Nullable ClusterRef cluster) {
    ObjectNode target = Conversion.skeleton(kind, name, namespace, cluster);
    source.targets.add(target);
    return target;
  }
}
