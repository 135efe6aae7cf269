package dev.castellan.operator.cluster.access;

import dev.castellan.core.access.ClientListener;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.ListenerSettings;
import dev.castellan.crds.cluster.Listener.Authentication;
import dev.castellan.operator.pki.Authorities;
import dev.castellan.operator.pki.Authority;
import dev.castellan.operator.pki.Credential;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.pki.Subject;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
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
record NodeFiles(Map<String, String> files, Credential node) {

  /** What the listeners take from the user's own Secrets, by file name. */
  record Supplied(Map<String, Credential> keys, Map<String, List<X509Certificate>> clientCas) {

    /**
     * @throws InvalidAccessException when a Secret is missing or unusable
     */
    static Supplied read(ClusterObjects objects, List<ClientListener> listeners) {
      Supplied supplied = new Supplied(new HashMap<>(), new HashMap<>());
      for (ClientListener listener : listeners) {
        String keyName = listener.spec().certificateSecret();
        if (keyName != null) {
          String field = listener.field() + ".certificateSecret";
          supplied.keys.put(
              listener.name(),
              Credential.read(objects.namedSecret(field, keyName))
                  .orElseThrow(
                      () ->
                          new InvalidAccessException(
                              field
                                  + ": the Secret "
                                  + keyName
                                  + " needs a PEM certificate in tls.crt, and its unencrypted RSA or EC key in tls.key. Correct the Secret.")));
        }
        String caName = listener.spec().clientCaSecret();
        if (caName != null) {
          String field = listener.field() + ".clientCaSecret";
          List<X509Certificate> cas =
              Pem.certificates(objects.namedSecret(field, caName).get(Secrets.CA_CRT));
          if (cas.isEmpty()) {
            throw new InvalidAccessException(
                field
                    + ": the Secret "
                    + caName
                    + " has no PEM certificate in ca.crt. Correct the Secret.");
          }
          supplied.clientCas.put(listener.name(), cas);
        }
      }
      return supplied;
    }
  }

  /** The files as they should be, keeping each of the current ones that is still good. */
  static NodeFiles plan(
      Map<String, String> current,
      Authorities authorities,
      List<ClientListener> listeners,
      Supplied supplied,
      Addressing addressing,
      Instant now,
      Duration validity) {
    Authority ca = authorities.cluster();
    Map<String, String> files =
        new TreeMap<>(Map.of(ListenerSettings.TRUST_FILE, Pem.of(ca.trusted())));

    for (ClientListener listener : listeners) {
      if (listener.tls()) {
        String file = ListenerSettings.keyFile(listener);
        Credential served =
            Optional.ofNullable(supplied.keys().get(listener.name()))
                .orElseGet(
                    () ->
                        ca.keepOrIssue(
                            read(current, file),
                            Subject.listener(listener.name(), addressing.hosts(listener)),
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
    }
    return withNode(current, files, ca, addressing.internalHosts(), now, validity);
  }

  /** Adds the nodes' own certificate to the other files. */
  static NodeFiles withNode(
      Map<String, String> current,
      Map<String, String> files,
      Authority ca,
      Set<String> hosts,
      Instant now,
      Duration validity) {
    Map<String, String> others = new TreeMap<>(current);
    others.remove(ListenerSettings.NODE_FILE);
    Optional<Credential> keepable =
        others.equals(files) ? read(current, ListenerSettings.NODE_FILE) : Optional.empty();
    Credential node = ca.keepOrIssue(keepable, Subject.node(hosts), now, validity);
    files.put(ListenerSettings.NODE_FILE, node.pem());
    return new NodeFiles(files, node);
  }

  private static Optional<Credential> read(Map<String, String> files, String name) {
    return Credential.read(files.get(name), files.get(name));
  }

  @Override
  public String toString() {
    return files.keySet().toString();
  }
}
