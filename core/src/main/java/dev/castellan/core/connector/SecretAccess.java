package dev.castellan.core.connector;

import dev.castellan.core.access.ClusterSecret;
import dev.castellan.crds.Labels;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Which Secrets a configFrom may name. A connector can send a value anywhere, so it gets none that
 * would let it act as its workers, as a Kafka node or as a service account.
 *
 * @param workerLogins the Secrets from which the namespace's workers get their logins to Kafka
 */
public record SecretAccess(Set<String> workerLogins) {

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
            || workerLogins.contains(name)
            || "kubernetes.io/service-account-token".equals(secret.getType());
    return refused
        ? Optional.of(
            "The Secret %s holds credentials of the workers, of Kafka or of a service account, which no connector may read. Give the connector a Secret or a KafkaUser of its own."
                .formatted(name))
        : Optional.empty();
  }
}
