package dev.castellan.operator.cluster.access;

import dev.castellan.core.access.ClientListener;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.ListenerSettings;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.CertificateSubject;
import dev.castellan.operator.pki.ClusterAuthorities;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.workload.OwnedResourceWriter;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Renews the TLS files that the nodes have, for the names that they have. The spec is not being
 * applied, so no listener's file is added or removed.
 *
 * @param moreHosts by Kafka's name of the listener, the addresses of its brokers' Kubernetes nodes
 */
record NodeTlsRenewer(
    OwnedResourceWriter objects,
    KafkaCluster cluster,
    ClusterAuthorities authorities,
    Instant now,
    Duration validity,
    Map<String, List<String>> moreHosts) {
  private static final Pattern KEY_FILE = Pattern.compile("listener-(.+)\\.pem");
  private static final Pattern TRUST_FILE = Pattern.compile("clients-.+\\.crt");

  /**
   * @param node the nodes' own certificate, as the current files hold it
   */
  NodeTlsFiles of(Map<String, String> current, CertificateAndKey node) {
    Map<String, String> files = new TreeMap<>(current);
    files.remove(ListenerSettings.NODE_FILE);
    files.replaceAll(this::renew);
    files.put(ListenerSettings.TRUST_FILE, Pem.of(authorities.cluster().trusted()));
    return NodeTlsFiles.withNode(
        current,
        files,
        authorities.cluster(),
        CertificateSubject.hostsOf(node.certificate()),
        now,
        validity);
  }

  private String renew(String file, String pem) {
    Matcher key = KEY_FILE.matcher(file);
    if (key.matches()) {
      return CertificateAndKey.read(pem, pem)
          .map(held -> renew(key.group(1), held).pem())
          .orElse(pem);
    }
    if (TRUST_FILE.matcher(file).matches()) {
      CertificateAuthority clients = authorities.clients();
      List<X509Certificate> supplied =
          Pem.certificates(pem).stream().filter(ca -> !clients.isOwnKind(ca)).toList();
      return Pem.of(clients.trusted()) + Pem.of(supplied);
    }
    return pem;
  }

  private CertificateAndKey renew(String listener, CertificateAndKey held) {
    Set<String> hosts = new TreeSet<>(CertificateSubject.hostsOf(held.certificate()));
    if (authorities.cluster().isOwnKind(held.certificate())) {
      hosts.addAll(moreHosts.getOrDefault(ClientListener.kafkaName(listener), List.of()));
      CertificateSubject subject = CertificateSubject.listener(listener, hosts);
      return authorities.cluster().keepOrIssue(Optional.of(held), subject, now, validity);
    }
    return supplied(listener)
        .filter(next -> next.expires().isAfter(held.expires()))
        .filter(next -> CertificateSubject.hostsOf(next.certificate()).containsAll(hosts))
        .orElse(held);
  }

  /** What the listener's certificateSecret holds now, which its owner renews. */
  private Optional<CertificateAndKey> supplied(String listener) {
    try {
      return ClientListener.of(cluster.spec()).stream()
          .filter(declared -> declared.name().equals(listener))
          .findFirst()
          .map(declared -> declared.spec().certificateSecret())
          .flatMap(
              secret -> CertificateAndKey.read(objects.namedSecret("certificateSecret", secret)));
    } catch (InvalidAccessException missing) {
      return Optional.empty();
    }
  }
}
