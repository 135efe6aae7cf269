package dev.castellan.operator.cluster.access;

import dev.castellan.core.access.Lifetimes;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kube.Events;
import dev.castellan.operator.pki.Authorities;
import dev.castellan.operator.pki.Authority;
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
final class AuthoritySecret {
  private AuthoritySecret() {}

  /**
   * @param served a node certificate that every node was seen to present, if any
   */
  static Authorities ensure(
      ClusterObjects objects,
      Events events,
      Lifetimes lifetimes,
      Instant now,
      @Nullable X509Certificate served) {
    KafkaCluster cluster = objects.cluster();
    String name = Secrets.authorities(objects.names());
    Secret current = objects.get(Secret.class, name);
    String asked = Annotations.get(cluster, Annotations.REPLACE_CA);
    Authorities authorities;
    Runnable report = () -> {};
    if (current == null) {
      authorities = Authorities.create(now, lifetimes.caValidity());
      if (objects.get(Secret.class, Secrets.nodes(objects.names())) != null) {
        report =
            () ->
                events.warning(
                    cluster,
                    "CaLost",
                    "The Secret "
                        + name
                        + " was gone, so new CAs were made. Clients with TLS need the new ca.crt, and mtls users their new certificates.");
      }
    } else {
      Authorities held =
          Authorities.read(Secrets.text(current))
              .orElseThrow(
                  () ->
                      new AccessRefusedException(
                          "The Secret "
                              + name
                              + " no longer holds two CAs with their keys. Restore it from a backup, or delete it to get new CAs, which every client must then be given."));
      boolean isAsked =
          asked != null && !asked.equals(Annotations.get(current, Annotations.REPLACE_CA));
      if (isAsked || held.cluster().isDue(now) || held.clients().isDue(now)) {
        authorities = held.replaced(now, lifetimes.caValidity());
        report =
            () ->
                events.normal(
                    cluster,
                    "CaReplaced",
                    "Replaced the CAs, "
                        + (isAsked ? "as asked" : "which were near their end")
                        + ". Clients that trust the old ca.crt keep working until "
                        + held.cluster().signer().expires()
                        + ".");
      } else {
        authorities = retire(held, lifetimes, now, served);
        if (authorities.clients().former().size() < held.clients().former().size()) {
          report =
              () ->
                  events.normal(
                      cluster,
                      "CaRetired",
                      "Users' certificates from a replaced CA are no longer accepted.");
        }
      }
    }
    // No owner: the CAs outlive the resource, like the volumes. The request is recorded in the
    // write that answers it.
    ObjectMetaBuilder metadata =
        objects.metadata(current, name, Map.of()).withOwnerReferences(List.of());
    // Argo CD prunes whatever carries an application's name in this label.
    metadata.removeFromLabels("app.kubernetes.io/instance");
    if (asked != null) {
      metadata.addToAnnotations(Annotations.REPLACE_CA, asked);
    }
    objects.writeSecret(current, metadata.build(), authorities.files());
    report.run();
    return authorities;
  }

  private static Authorities retire(
      Authorities held, Lifetimes lifetimes, Instant now, @Nullable X509Certificate served) {
    Authority cluster = held.cluster().withoutExpired(now);
    Authority clients = held.clients().withoutExpired(now);
    boolean nodesMoved = served != null && cluster.signed(served);
    boolean overlapOver = !now.isBefore(clients.created().plus(lifetimes.caOverlap()));
    return new Authorities(
        nodesMoved ? cluster.withoutFormer() : cluster,
        overlapOver ? clients.withoutFormer() : clients);
  }
}
