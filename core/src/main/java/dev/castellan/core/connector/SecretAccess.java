package dev.castellan.core.connector;

import dev.castellan.core.access.ClusterSecret;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterSpec.External;
import dev.castellan.crds.connect.ConnectNames;
import dev.castellan.crds.connect.KafkaConnect;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Which Secrets a configFrom may name. A connector can send a value anywhere, so it gets none that
 * would let it act as a worker, the operator, a Kafka node or as a service account.
 *
 * @param reserved those that only a spec shows to be such Secrets
 */
public record SecretAccess(Set<String> reserved) {

  /** For a namespace that has these resources. */
  public static SecretAccess of(List<KafkaConnect> connects, List<KafkaCluster> clusters) {
    Set<String> reserved = new HashSet<>();
    for (KafkaConnect connect : connects) {
      reserved.add(ConnectNames.of(connect).workers());
      Optional.ofNullable(connect.spec().clientSecret()).ifPresent(reserved::add);
    }
    for (KafkaCluster cluster : clusters) {
      Optional.ofNullable(cluster.spec().external())
          .map(External::clientSecret)
          .ifPresent(reserved::add);
      Stream.ofNullable(cluster.spec().listeners())
          .flatMap(List::stream)
          .flatMap(listener -> Stream.ofNullable(listener.certificateSecret()))
          .forEach(reserved::add);
    }
    return new SecretAccess(reserved);
  }

  /** Why the Secret is refused. */
  public Optional<String> refusal(Secret secret) {
    String name = secret.getMetadata().getName();
    Map<String, String> labels = secret.getMetadata().getLabels();
    boolean ours = Labels.CASTELLAN.equals(labels.get(Labels.MANAGED_BY));
    String cluster = labels.get(Labels.CLUSTER);
    boolean forClients =
        labels.containsKey(Labels.USER)
            || (cluster != null && name.equals(ClusterSecret.PUBLIC_CA.of(cluster)));
    boolean refused =
        (ours && !forClients)
            || reserved.contains(name)
            || "kubernetes.io/service-account-token".equals(secret.getType());
    return refused
        ? Optional.of(
            "The Secret %s holds credentials of the workers, the operator, Kafka or a service account, which no connector may read. Give the connector a Secret or a KafkaUser of its own."
                .formatted(name))
        : Optional.empty();
  }
}
