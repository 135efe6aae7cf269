package dev.castellan.operator.workload;

import dev.castellan.core.access.CertificateLifetimes;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.crds.Annotations;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.ClusterAuthorities;
import dev.castellan.operator.pki.Secrets;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an owner's CAs in a Secret: creates them, replaces them when due or asked, and ends the
 * trust in those replaced.
 */
public record CaSecretReconciler(
    OwnedResourceWriter objects, String name, CertificateLifetimes lifetimes, Instant now) {

  /**
   * @param request replaces the CAs once for each new value
   * @param inUse whether certificates were issued before, so that a missing Secret is a loss
   * @param served a certificate that every server was seen to present, if any
   */
  public ClusterAuthorities ensure(
      @Nullable String request, boolean inUse, @Nullable X509Certificate served) {
    EventRecorder events = objects.events();
    HasMetadata owner = objects.owner().resource();
    Secret current = objects.get(Secret.class, name);
    if (current == null) {
      ClusterAuthorities created =
          store(null, request, ClusterAuthorities.create(now, lifetimes.caValidity()));
      if (inUse) {
        events.warning(
            owner,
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
          store(current, request, held.replaced(now, lifetimes.caValidity()));
      events.normal(
          owner,
          "CaReplaced",
          "Replaced the CAs, "
              + (asked ? "as asked" : "which were near their end")
              + ". Clients that trust the old ca.crt keep working until "
              + held.cluster().signer().expires()
              + ".");
      return replaced;
    }
    ClusterAuthorities kept = store(current, request, retire(held, served));
    if (kept.clients().former().size() < held.clients().former().size()) {
      events.normal(
          owner, "CaRetired", "Users' certificates from a replaced CA are no longer accepted.");
    }
    return kept;
  }

  private ClusterAuthorities store(
      @Nullable Secret current, @Nullable String request, ClusterAuthorities authorities) {
    // No owner: the CAs outlive the resource, like the volumes.
    ObjectMetaBuilder metadata =
        objects.owner().metadata(name, current).withOwnerReferences(List.of());
    // Argo CD prunes whatever carries an application's name in this label.
    metadata.removeFromLabels("app.kubernetes.io/instance");
    // A request is recorded in the write that answers it.
    if (request != null) {
      metadata.addToAnnotations(Annotations.REPLACE_CA, request);
    }
    objects.writeSecret(current, metadata, authorities.files());
    return authorities;
  }

  private ClusterAuthorities retire(ClusterAuthorities held, @Nullable X509Certificate served) {
    CertificateAuthority cluster = held.cluster().withoutExpired(now);
    CertificateAuthority clients = held.clients().withoutExpired(now);
    boolean serversMoved = served != null && cluster.signed(served);
    boolean overlapOver = !now.isBefore(clients.created().plus(lifetimes.caOverlap()));
    return new ClusterAuthorities(
        serversMoved ? cluster.withoutFormer() : cluster,
        overlapOver ? clients.withoutFormer() : clients);
  }
}
