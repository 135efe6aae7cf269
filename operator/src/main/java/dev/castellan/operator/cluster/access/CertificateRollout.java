package dev.castellan.operator.cluster.access;

import dev.castellan.core.access.Address;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.client.ClusterEndpoints;
import dev.castellan.operator.kubernetes.Kube;
import dev.castellan.operator.pki.CertificateAndKey;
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
import java.util.Set;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSocket;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows one version of the TLS files until every node has it. Used by one thread at a time. */
final class CertificateRollout {
  private static final Logger LOG = LoggerFactory.getLogger(CertificateRollout.class);
  private static final int TIMEOUT_MS = 2_000;
  private static final Duration NUDGE_INTERVAL = Duration.ofSeconds(10);

  private final X509Certificate expected;
  private final Set<Integer> confirmed = new HashSet<>();
  private final Map<Integer, Instant> nudged = new HashMap<>();
  private final CertificateAndKey operator;
  private final List<X509Certificate> trusted;

  CertificateRollout(
      X509Certificate expected, CertificateAndKey operator, List<X509Certificate> trusted) {
    this.expected = expected;
    this.operator = operator;
    this.trusted = trusted;
  }

  X509Certificate expected() {
    return expected;
  }

  boolean reached(List<ClusterNode> nodes) {
    return !nodes.isEmpty() && nodes.stream().allMatch(node -> confirmed.contains(node.id()));
  }

  /**
   * Asks the nodes that were not yet seen with the new files, and returns the pods that answer with
   * old ones.
   */
  List<String> advance(
      Kube kube, ClusterEndpoints endpoints, KafkaCluster cluster, List<ClusterNode> nodes) {
    List<String> behind = new ArrayList<>();
    for (ClusterNode node : nodes) {
      if (confirmed.contains(node.id())) {
        continue;
      }
      try {
        if (presentsExpected(
            endpoints.pod(
                cluster,
                node.pod(),
                node.controller() ? ClusterNames.CONTROLLER_PORT : ClusterNames.INTERNAL_PORT))) {
          confirmed.add(node.id());
        } else {
          behind.add(node.pod());
          nudge(kube, cluster, node);
        }
      } catch (IOException down) {
        LOG.debug(
            "{} does not answer; it will read the new certificates when it starts",
            node.pod(),
            down);
      }
    }
    return behind;
  }

  private boolean presentsExpected(Address address) throws IOException {
    // A context of its own, because a resumed session would show the certificate of the last time.
    try (SSLSocket socket = (SSLSocket) operator.tls(trusted).getSocketFactory().createSocket()) {
      socket.connect(new InetSocketAddress(address.host(), address.port()), TIMEOUT_MS);
      socket.setSoTimeout(TIMEOUT_MS);
      socket.startHandshake();
      return expected.equals(socket.getSession().getPeerCertificates()[0]);
    } catch (SSLHandshakeException expiredOrForeign) {
      return false;
    }
  }

  /**
   * The kubelet refreshes a mounted Secret about once a minute, but at once when the pod changes.
   */
  private void nudge(Kube kube, KafkaCluster cluster, ClusterNode node) {
    Instant now = kube.clock().instant();
    if (now.isBefore(nudged.getOrDefault(node.id(), Instant.MIN))) {
      return;
    }
    nudged.put(node.id(), now.plus(NUDGE_INTERVAL));
    String patch =
        kube.client()
            .getKubernetesSerialization()
            .asJson(
                Map.of(
                    "metadata",
                    Map.of(
                        "annotations",
                        Map.of("castellan.dev/certificates-refreshed", now.toString()))));
    try {
      kube.client()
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
