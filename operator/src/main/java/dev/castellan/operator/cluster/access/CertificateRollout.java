package dev.castellan.operator.cluster.access;

import dev.castellan.core.access.Address;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.client.ClusterEndpoints;
import dev.castellan.operator.pki.CertificateAndKey;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows a cluster's latest TLS files until every node has them. Used by one thread at a time. */
final class CertificateRollout {
  private static final Logger LOG = LoggerFactory.getLogger(CertificateRollout.class);
  private static final int TIMEOUT_MS = 2_000;
  private static final Duration NUDGE_INTERVAL = Duration.ofSeconds(10);

  /** The nodes' new certificate, and what the operator needs to ask for it. */
  private record Target(
      X509Certificate expected, CertificateAndKey operator, List<X509Certificate> trusted) {}

  private final KubernetesClient client;
  private final ClusterEndpoints endpoints;
  private final Set<Integer> confirmed = new HashSet<>();
  private final Map<Integer, Instant> nudged = new HashMap<>();
  private @Nullable Target target;

  CertificateRollout(KubernetesClient client, ClusterEndpoints endpoints) {
    this.client = client;
    this.endpoints = endpoints;
  }

  void expect(X509Certificate expected, CertificateAndKey operator, List<X509Certificate> trusted) {
    if (target == null || !target.expected().equals(expected)) {
      target = new Target(expected, operator, trusted);
      confirmed.clear();
      nudged.clear();
    }
  }

  /** The certificate that every node was seen to present, if any. */
  @Nullable X509Certificate served(List<ClusterNode> nodes) {
    boolean all =
        !nodes.isEmpty() && nodes.stream().allMatch(node -> confirmed.contains(node.id()));
    return all && target != null ? target.expected() : null;
  }

  /** Asks the nodes that were not yet seen with the new files, and says which have old ones. */
  Optional<String> advance(KafkaCluster cluster, List<ClusterNode> nodes, Instant now) {
    List<String> behind = new ArrayList<>();
    for (ClusterNode node : nodes) {
      if (target == null || confirmed.contains(node.id())) {
        continue;
      }
      int port = node.controller() ? ClusterNames.CONTROLLER_PORT : ClusterNames.INTERNAL_PORT;
      try {
        if (presents(target, endpoints.pod(cluster, node.pod(), port))) {
          confirmed.add(node.id());
        } else {
          behind.add(node.pod());
          nudge(cluster, node, now);
        }
      } catch (IOException down) {
        LOG.debug(
            "{} does not answer; it will read the new certificates when it starts",
            node.pod(),
            down);
      }
    }
    return behind.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "Waiting for %s to load new certificates, which needs no restart."
                .formatted(String.join(", ", behind)));
  }

  private static boolean presents(Target target, Address address) throws IOException {
    // A context of its own, because a resumed session would show the certificate of the last time.
    var sockets = target.operator().tls(target.trusted()).getSocketFactory();
    try (SSLSocket socket = (SSLSocket) sockets.createSocket()) {
      socket.connect(new InetSocketAddress(address.host(), address.port()), TIMEOUT_MS);
      socket.setSoTimeout(TIMEOUT_MS);
      socket.startHandshake();
      return target.expected().equals(socket.getSession().getPeerCertificates()[0]);
    } catch (SSLHandshakeException expiredOrForeign) {
      return false;
    }
  }

  /**
   * The kubelet refreshes a mounted Secret about once a minute, but at once when the pod changes.
   */
  private void nudge(KafkaCluster cluster, ClusterNode node, Instant now) {
    if (now.isBefore(nudged.getOrDefault(node.id(), Instant.MIN))) {
      return;
    }
    nudged.put(node.id(), now.plus(NUDGE_INTERVAL));
    String patch =
        "{\"metadata\":{\"annotations\":{\"castellan.dev/certificates-refreshed\":\"%s\"}}}"
            .formatted(now);
    try {
      client
          .pods()
          .inNamespace(cluster.getMetadata().getNamespace())
          .withName(node.pod())
          .patch(PatchContext.of(PatchType.JSON_MERGE), patch);
    } catch (KubernetesClientException failure) {
      LOG.debug(
          "Cannot annotate {}; it will get the new certificates a little later",
          node.pod(),
          failure);
    }
  }
}
