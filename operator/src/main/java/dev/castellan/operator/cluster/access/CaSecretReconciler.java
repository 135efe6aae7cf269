package dev.castellan.operator.cluster.access;

import dev.castellan.core.access.CertificateLifetimes;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.ClusterAuthorities;
import dev.castellan.operator.pki.Secrets;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a cluster's CAs: creates them, replaces them when due or asked, and ends the trust in those
 * replaced.
 */
final class CaSecretReconciler {
  private CaSecretReconciler() {}

  /**
   * @param served a node certificate that every node was seen to present, if any
   * @param takeRequest false to leave a request to replace the CAs for later
   */
  static ClusterAuthorities ensure(
      OwnedObjectClient objects,
      EventRecorder events,
      CertificateLifetimes lifetimes,
      Instant now,
      @Nullable X509Certificate served,
      boolean takeRequest) {
    KafkaCluster cluster = objects.cluster();
    String request = takeRequest ? Annotations.get(cluster, Annotations.REPLACE_CA) : null;
    String name = Secrets.authorities(objects.names());
    Secret current = objects.get(Secret.class, name);
    if (current == null) {
      boolean lost = objects.get(Secret.class, Secrets.nodes(objects.names())) != null;
      ClusterAuthorities created =
          store(objects, null, request, ClusterAuthorities.create(now, lifetimes.caValidity()));
      if (lost) {
        events.warning(
            cluster,
            "CaLost",
            "The Secret "
                + name
                + " was gone, so new CAs were made. Clients with TLS need the new ca.crt, and mtls users their new certificates.");
      }
      return created;
    }
    ClusterAuthorities held =
        ClusterAuthorities.read(Secrets.text(current))
            .orElseThrow(
                () ->
                    new InvalidAccessException(
                        "The Secret "
                            + name
                            + " no longer holds two CAs with their keys. Restore its contents from a backup, and keep the Secret: without it the operator makes new CAs, which lock out every client with TLS. If there is no backup, see \"A damaged CA Secret\" in docs/troubleshooting.md."));

    boolean asked =
        request != null && !request.equals(Annotations.get(current, Annotations.REPLACE_CA));
    if (asked || held.cluster().isDue(now) || held.clients().isDue(now)) {
      ClusterAuthorities replaced =
          store(objects, current, request, held.replaced(now, lifetimes.caValidity()));
      events.normal(
          cluster,
          "CaReplaced",
          "Replaced the CAs, "
              + (asked ? "as asked" : "which were near their end")
              + ". Clients that trust the old ca.crt keep working until "
              + held.cluster().signer().expires()
              + ".");
      return replaced;
    }
    ClusterAuthorities kept =
        store(objects, current, request, retire(held, lifetimes, now, served));
    if (kept.clients().former().size() < held.clients().former().size()) {
      events.normal(
          cluster, "CaRetired", "Users' certificates from a replaced CA are no longer accepted.");
    }
    return kept;
  }

  private static ClusterAuthorities store(
      OwnedObjectClient objects,
      @Nullable Secret current,
      @Nullable String request,
      ClusterAuthorities authorities) {
    // No owner: the CAs outlive the resource, like the volumes.
    ObjectMetaBuilder metadata =
        objects
            .metadata(current, Secrets.authorities(objects.names()), Map.of())
            .withOwnerReferences(List.of());
    // Argo CD prunes whatever carries an application's name in this label.
    metadata.removeFromLabels("app.kubernetes.io/instance");
    // A request is recorded in the write that answers it.

    if (request != null) {
      metadata.addToAnnotations(Annotations.REPLACE_CA, request);
    }
    objects.writeSecret(current, metadata.build(), authorities.files());
    return authorities;
  }

  private static ClusterAuthorities retire(
      ClusterAuthorities held,
      CertificateLifetimes lifetimes,
      Instant now,
      @Nullable X509Certificate served) {
    CertificateAuthority cluster = held.cluster().withoutExpired(now);
    CertificateAuthority clients = held.clients().withoutExpired(now);
    boolean nodesMoved = served != null && cluster.signed(served);
    boolean overlapOver = !now.isBefore(clients.created().plus(lifetimes.caOverlap()));
    return new ClusterAuthorities(
        nodesMoved ? cluster.withoutFormer() : cluster,
        overlapOver ? clients.withoutFormer() : clients);
  }
}
