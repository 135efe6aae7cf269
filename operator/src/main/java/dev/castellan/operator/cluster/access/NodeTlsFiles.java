package dev.castellan.operator.cluster.access;

import dev.castellan.core.access.ClientListener;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.ListenerSettings;
import dev.castellan.core.launch.PodLayout;
import dev.castellan.crds.cluster.Listener.Authentication;
import dev.castellan.crds.cluster.OAuth;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.CertificateSubject;
import dev.castellan.operator.pki.ClusterAuthorities;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.workload.OwnedResourceWriter;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * The TLS files that the nodes mount.
 *
 * @param node the nodes' own certificate. It is issued anew whenever any file changes, so the one
 *     that a node presents tells which files it has.
 */
record NodeTlsFiles(Map<String, String> files, CertificateAndKey node) {

  /**
   * What the listeners take from the user's own Secrets, by listener.
   *
   * @param secretsWithCa each certificateSecret that says who signed it
   */
  record Supplied(
      Map<String, CertificateAndKey> keys,
      Map<String, List<X509Certificate>> clientCas,
      Map<String, List<X509Certificate>> providerCas,
      Set<String> secretsWithCa) {

    /**
     * @throws InvalidAccessException when a Secret is missing or unusable
     */
    static Supplied read(OwnedResourceWriter objects, List<ClientListener> listeners) {
      Supplied supplied =
          new Supplied(new HashMap<>(), new HashMap<>(), new HashMap<>(), new HashSet<>());
      for (ClientListener listener : listeners) {
        String keyName = listener.spec().certificateSecret();
        if (keyName != null) {
          String field = listener.field() + ".certificateSecret";
          Map<String, String> files = objects.namedSecret(field, keyName);
          Optional<CertificateAndKey> key = CertificateAndKey.read(files);
          if (key.isEmpty()) {
            throw new InvalidAccessException(
                "%s: the Secret %s needs a PEM certificate in tls.crt, and its unencrypted RSA or EC key in tls.key. Correct the Secret."
                    .formatted(field, keyName));
          }
          supplied.keys.put(listener.name(), key.get());
          if (!Pem.certificates(files.get(Secrets.CA_CRT)).isEmpty()) {
            supplied.secretsWithCa.add(keyName);
          }
        }
        String caName = listener.spec().clientCaSecret();
        if (caName != null) {
          String field = listener.field() + ".clientCaSecret";
          supplied.clientCas.put(listener.name(), readCas(objects, field, caName));
        }
        OAuth oauth = listener.spec().oauth();
        if (oauth != null && oauth.caSecret() != null) {
          String field = listener.field() + ".oauth.caSecret";
          supplied.providerCas.put(listener.name(), readCas(objects, field, oauth.caSecret()));
        }
      }
      return supplied;
    }

    private static List<X509Certificate> readCas(
        OwnedResourceWriter objects, String field, String secret) {
      List<X509Certificate> cas =
          Pem.certificates(objects.namedSecret(field, secret).get(Secrets.CA_CRT));
      if (cas.isEmpty()) {
        throw new InvalidAccessException(
            "%s: the Secret %s has no PEM certificate in ca.crt. Correct the Secret."
                .formatted(field, secret));
      }
      return cas;
    }
  }

  /** The files as they should be, keeping each of the current ones that is still good. */
  static NodeTlsFiles plan(
      Map<String, String> current,
      ClusterAuthorities authorities,
      Supplied supplied,
      ListenerAddressResolver resolver,
      Instant now,
      Duration validity) {
    CertificateAuthority ca = authorities.cluster();
    Map<String, String> files =
        new TreeMap<>(Map.of(ListenerSettings.TRUST_FILE, Pem.of(ca.trusted())));

    for (ClientListener listener : resolver.listeners()) {
      if (listener.tls()) {
        String file = ListenerSettings.keyFile(listener);
        CertificateAndKey served =
            Optional.ofNullable(supplied.keys().get(listener.name()))
                .orElseGet(
                    () ->
                        ca.keepOrIssue(
                            read(current, file),
                            CertificateSubject.listener(listener.name(), resolver.hosts(listener)),
                            now,
                            validity));
        files.put(file, served.pem());
      }
      if (listener.authentication() == Authentication.MTLS) {
        files.put(
            ListenerSettings.trustFile(listener),
            Pem.of(authorities.clients().trusted())
                + Pem.of(supplied.clientCas().getOrDefault(listener.name(), List.of())));
      }
      List<X509Certificate> providerCas = supplied.providerCas().get(listener.name());
      if (providerCas != null) {
        files.put(ListenerSettings.providerCaFile(listener), Pem.of(providerCas));
      }
    }
    return withNode(current, files, ca, resolver.internalHosts(), now, validity);
  }

  /** Adds the administrator's certificate and the nodes' own to the other files. */
  static NodeTlsFiles withNode(
      Map<String, String> current,
      Map<String, String> files,
      CertificateAuthority ca,
      Set<String> hosts,
      Instant now,
      Duration validity) {
    files.put(
        PodLayout.ADMIN_KEY,
        ca.keepOrIssue(read(current, PodLayout.ADMIN_KEY), CertificateSubject.ADMIN, now, validity)
            .pem());
    Map<String, String> others = new TreeMap<>(current);
    others.remove(ListenerSettings.NODE_FILE);
    Optional<CertificateAndKey> keepable =
        others.equals(files) ? read(current, ListenerSettings.NODE_FILE) : Optional.empty();
    CertificateAndKey node =
        ca.keepOrIssue(keepable, CertificateSubject.node(hosts), now, validity);
    files.put(ListenerSettings.NODE_FILE, node.pem());
    return new NodeTlsFiles(files, node);
  }

  static Optional<CertificateAndKey> read(Map<String, String> files, String name) {
    return CertificateAndKey.read(files.get(name), files.get(name));
  }

  @Override
  public String toString() {
    return files.keySet().toString();
  }
}
