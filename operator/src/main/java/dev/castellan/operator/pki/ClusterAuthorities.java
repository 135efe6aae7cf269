package dev.castellan.operator.pki;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A cluster's two CAs. They are apart so that no user's certificate opens an internal listener.
 *
 * @param cluster signs the nodes, the listeners and the operator
 * @param clients signs users
 */
public record ClusterAuthorities(CertificateAuthority cluster, CertificateAuthority clients) {
  private static final String CLUSTER = "cluster-ca";
  private static final String CLIENTS = "clients-ca";

  public static ClusterAuthorities create(Instant now, Duration validity) {
    return new ClusterAuthorities(
        CertificateAuthority.create(title(CLUSTER), now, validity),
        CertificateAuthority.create(title(CLIENTS), now, validity));
  }

  /** Reads the CA Secret's keys; empty when they do not hold two working CAs. */
  public static Optional<ClusterAuthorities> read(Map<String, String> files) {
    return read(files, CLUSTER)
        .flatMap(
            cluster ->
                read(files, CLIENTS).map(clients -> new ClusterAuthorities(cluster, clients)));
  }

  public ClusterAuthorities replaced(Instant now, Duration validity) {
    return new ClusterAuthorities(
        cluster.replaced(title(CLUSTER), now, validity),
        clients.replaced(title(CLIENTS), now, validity));
  }

  /** The CA Secret's keys. */
  public Map<String, String> files() {
    Map<String, String> files = new TreeMap<>();
    Map.of(CLUSTER, cluster, CLIENTS, clients)
        .forEach(
            (name, authority) -> {
              files.put(name + ".key", Pem.of(authority.signer().key()));
              files.put(name + ".crt", Pem.of(authority.signer().chain()));
              files.put(name + "-bridges.crt", Pem.of(authority.bridges()));
              files.put(name + "-former.crt", Pem.of(authority.former()));
            });
    files.values().removeIf(String::isEmpty);
    return files;
  }

  private static Optional<CertificateAuthority> read(Map<String, String> files, String name) {
    return CertificateAndKey.read(files.get(name + ".key"), files.get(name + ".crt"))
        .filter(signer -> signer.key().getAlgorithm().equals("EC"))
        .map(
            signer ->
                new CertificateAuthority(
                    signer,
                    Pem.certificates(files.get(name + "-bridges.crt")),
                    Pem.certificates(files.get(name + "-former.crt"))));
  }

  private static String title(String name) {
    return "Castellan " + name;
  }
}
