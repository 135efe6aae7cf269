package dev.castellan.operator.cluster.access;

import dev.castellan.core.access.CertificateLifetimes;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.ListenerSettings;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.CertificateSubject;
import dev.castellan.operator.pki.ClusterAuthorities;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.workload.CaSecretReconciler;
import dev.castellan.operator.workload.CertificateSecretReconciler;
import dev.castellan.operator.workload.OwnedResourceWriter;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps one cluster's CAs, and the certificates of its nodes and of the operator. */
record ClusterCertificateReconciler(
    OwnedResourceWriter objects,
    KafkaCluster cluster,
    List<ClusterNode> nodes,
    Instant now,
    CertificateRollout rollout,
    CertificateExpiryReporter expiries) {

  /**
   * Makes the Secrets suit the listeners.
   *
   * @param metadata for the nodes' Secret
   */
  void ensure(
      @Nullable Secret nodeSecret,
      ObjectMetaBuilder metadata,
      CertificateLifetimes lifetimes,
      NodeTlsFiles.Supplied supplied,
      ListenerAddressResolver resolver) {
    ClusterAuthorities authorities =
        authorities(
            lifetimes, Annotations.get(cluster, Annotations.REPLACE_CA), nodeSecret != null);
    NodeTlsFiles files =
        NodeTlsFiles.plan(
            Secrets.text(nodeSecret), authorities, supplied, resolver, now, lifetimes.validity());
    write(authorities, lifetimes.validity(), nodeSecret, metadata, files);
  }

  /**
   * See {@link ClusterAccessProvisioner#renew}.
   *
   * @param moreHosts by Kafka's name of the listener, what its certificate must also name
   */
  void renew(@Nullable Secret nodeSecret, Map<String, List<String>> moreHosts) {
    ClusterNames names = ClusterNames.of(cluster);
    Map<String, String> current = Secrets.text(nodeSecret);
    Optional<CertificateAndKey> node = NodeTlsFiles.read(current, ListenerSettings.NODE_FILE);
    // New CAs in place of lost ones would lock every client out, which is more than a renewal.
    if (nodeSecret == null
        || node.isEmpty()
        || objects.get(Secret.class, Secrets.authorities(names)) == null) {
      return;
    }
    Duration validity = node.get().lifetime();
    ClusterAuthorities authorities = authorities(lifetimesOrDefaults(), null, true);
    NodeTlsFiles files =
        new NodeTlsRenewer(objects, cluster, authorities, now, validity, moreHosts)
            .of(current, node.get());
    write(authorities, validity, nodeSecret, nodeSecret.getMetadata().edit(), files);
  }

  private ClusterAuthorities authorities(
      CertificateLifetimes lifetimes, @Nullable String request, boolean inUse) {
    return new CaSecretReconciler(
            objects, Secrets.authorities(ClusterNames.of(cluster)), lifetimes, now)
        .ensure(request, inUse, rollout.served(nodes));
  }

  private void write(
      ClusterAuthorities authorities,
      Duration validity,
      @Nullable Secret nodeSecret,
      ObjectMetaBuilder metadata,
      NodeTlsFiles files) {
    // Clients and the operator come first, so that both know a new CA before the nodes use it.
    ClusterNames names = ClusterNames.of(cluster);
    var secrets = new CertificateSecretReconciler(objects, authorities.cluster());
    secrets.ensureTrust(Secrets.publicCa(names));
    CertificateAndKey operator =
        secrets.ensure(Secrets.operator(names), CertificateSubject.OPERATOR, now, validity);
    objects.writeSecret(nodeSecret, metadata, files.files());
    if (nodeSecret != null && !files.files().equals(Secrets.text(nodeSecret))) {
      objects
          .events()
          .normal(
              cluster,
              "CertificatesUpdated",
              "Gave the nodes new certificates; their own is valid until %s."
                  .formatted(files.node().expires()));
    }
    rollout.expect(files.node().certificate(), operator, authorities.cluster().trusted());
    expiries.show(ClusterKey.of(cluster), authorities, files.files());
  }

  private CertificateLifetimes lifetimesOrDefaults() {
    try {
      return CertificateLifetimes.of(cluster.spec());
    } catch (InvalidAccessException refused) {
      return CertificateLifetimes.of(KafkaClusterSpec.EMPTY);
    }
  }
}
