package dev.castellan.operator.cluster.access;

import dev.castellan.core.access.ClientListener;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.ListenerSettings;
import dev.castellan.operator.pki.Authorities;
import dev.castellan.operator.pki.Authority;
import dev.castellan.operator.pki.Credential;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Subject;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Renews the TLS files that the nodes have, for the names that they have. The spec is not being
 * applied, so it adds and removes nothing.
 */
record RenewedFiles(
    ClusterObjects objects, Authorities authorities, Instant now, Duration validity) {
  private static final Pattern KEY_FILE = Pattern.compile("listener-(.+)\\.pem");
  private static final Pattern TRUST_FILE = Pattern.compile("clients-.+\\.crt");

  /**
   * @param node the nodes' own certificate, as the current files hold it
   */
  NodeFiles of(Map<String, String> current, Credential node) {
    Map<String, String> files = new TreeMap<>(current);
    files.remove(ListenerSettings.NODE_FILE);
    files.replaceAll(this::renew);
    files.put(ListenerSettings.TRUST_FILE, Pem.of(authorities.cluster().trusted()));
    return NodeFiles.withNode(
        current, files, authorities.cluster(), Subject.hostsOf(node.certificate()), now, validity);
  }

  private String renew(String file, String pem) {
    Matcher key = KEY_FILE.matcher(file);
    if (key.matches()) {
      return Credential.read(pem, pem).map(held -> renew(key.group(1), held).pem()).orElse(pem);
    }
    if (TRUST_FILE.matcher(file).matches()) {
      Authority clients = authorities.clients();
      List<X509Certificate> supplied =
          Pem.certificates(pem).stream().filter(ca -> !clients.isOwnKind(ca)).toList();
      return Pem.of(clients.trusted()) + Pem.of(supplied);
    }
    return pem;
  }

  private Credential renew(String listener, Credential held) {
    Subject subject = Subject.listener(listener, Subject.hostsOf(held.certificate()));
    if (authorities.cluster().isOwnKind(held.certificate())) {
      return authorities.cluster().keepOrIssue(Optional.of(held), subject, now, validity);
    }
    return supplied(listener)
        .filter(next -> next.expires().isAfter(held.expires()))
        .filter(next -> Subject.hostsOf(next.certificate()).containsAll(subject.hosts()))
        .orElse(held);
  }

  /** What the listener's certificateSecret holds now, which its owner renews. */
  private Optional<Credential> supplied(String listener) {
    try {
      return ClientListener.of(objects.cluster().spec()).stream()
          .filter(declared -> declared.name().equals(listener))
          .findFirst()
          .map(declared -> declared.spec().certificateSecret())
          .flatMap(secret -> Credential.read(objects.namedSecret("certificateSecret", secret)));
    } catch (InvalidAccessException missing) {
      return Optional.empty();
    }
  }
}
