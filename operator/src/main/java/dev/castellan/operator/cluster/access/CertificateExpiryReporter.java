package dev.castellan.operator.cluster.access;

import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.pki.CertificateExpiryGauges;
import dev.castellan.operator.pki.ClusterAuthorities;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Secrets;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Feeds the expiry metric with a cluster's CAs and the certificates that its nodes hold. */
final class CertificateExpiryReporter {
  private static final Logger LOG = LoggerFactory.getLogger(CertificateExpiryReporter.class);

  private final KubernetesClient client;
  private final ClusterCache clusters;
  private final CertificateExpiryGauges gauges;
  private final Set<ClusterKey> known = ConcurrentHashMap.newKeySet();

  CertificateExpiryReporter(KubernetesClient client, ClusterCache clusters, MeterRegistry meters) {
    this.client = client;
    this.clusters = clusters;
    this.gauges = new CertificateExpiryGauges(meters);
    clusters.onChange(this::notice);
  }

  void show(ClusterKey cluster, ClusterAuthorities authorities, Map<String, String> nodeFiles) {
    Map<String, Instant> expiries = new HashMap<>();
    expiries.put("cluster-ca", authorities.cluster().signer().expires());
    expiries.put("clients-ca", authorities.clients().signer().expires());
    nodeFiles.forEach(
        (file, pem) -> {
          if (file.endsWith(".pem")) {
            String name = file.replace(".pem", "").replaceFirst("^listener-", "listener/");
            Pem.certificates(pem).stream()
                .findFirst()
                .ifPresent(leaf -> expiries.put(name, leaf.getNotAfter().toInstant()));
          }
        });
    gauges.show(cluster, expiries);
  }

  private void notice(ClusterKey key) {
    Optional<KafkaCluster> cluster = clusters.get(key);
    if (cluster.isEmpty()) {
      known.remove(key);
      gauges.show(key, Map.of());
    } else if (cluster.get().spec().external() == null && known.add(key)) {
      CompletableFuture.runAsync(() -> showStored(key));
    }
  }

  /** A pass that keeps failing renews nothing, which is when the metric matters most. */
  private void showStored(ClusterKey key) {
    ClusterNames names = new ClusterNames(key.namespace(), key.name());
    var secrets = client.secrets().inNamespace(key.namespace());
    try {
      ClusterAuthorities.read(Secrets.text(secrets.withName(Secrets.authorities(names)).get()))
          .ifPresent(
              authorities ->
                  show(
                      key,
                      authorities,
                      Secrets.text(secrets.withName(Secrets.nodes(names)).get())));
    } catch (KubernetesClientException unreadable) {
      known.remove(key);
      LOG.debug("Cannot read the certificates of {}", key, unreadable);
    }
  }
}
