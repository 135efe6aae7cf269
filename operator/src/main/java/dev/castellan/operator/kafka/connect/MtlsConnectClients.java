package dev.castellan.operator.kafka.connect;

import dev.castellan.crds.connect.ConnectNames;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.CertificateSubject;
import dev.castellan.operator.pki.Secrets;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Connects with a short-lived certificate from the KafkaConnect's CA, held only in memory. */
public final class MtlsConnectClients implements ConnectClients {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final Duration VALIDITY = Duration.ofDays(1);

  private record Connection(CertificateAndKey ca, HttpClient http, Instant renewAt) {}

  private final KubernetesClient client;
  private final Clock clock;
  private final Map<ConnectNames, Connection> connections = new ConcurrentHashMap<>();

  public MtlsConnectClients(KubernetesClient client, Clock clock) {
    this.client = client;
    this.clock = clock;
  }

  @Override
  public ConnectClient anyWorker(KafkaConnect connect) {
    ConnectNames names = ConnectNames.of(connect);
    return at(names, names.apiHost());
  }

  @Override
  public ConnectClient worker(KafkaConnect connect, String pod) {
    ConnectNames names = ConnectNames.of(connect);
    return at(names, names.podHost(pod));
  }

  private ConnectClient at(ConnectNames names, String host) {
    Instant now = clock.instant();
    // This also frees those of deleted resources.
    connections.values().removeIf(held -> now.isAfter(held.renewAt()));
    CertificateAndKey ca = readCa(names);
    Connection connection =
        connections.compute(
            names, (key, held) -> held != null && held.ca().equals(ca) ? held : connect(ca, now));
    return new ConnectClient(
        connection.http(), URI.create("https://" + host + ":" + ConnectNames.REST_PORT), TIMEOUT);
  }

  private CertificateAndKey readCa(ConnectNames names) {
    String name = names.caSecret();
    return CertificateAndKey.read(
            Secrets.text(client.secrets().inNamespace(names.namespace()).withName(name).get()))
        .orElseThrow(
            () ->
                new ConnectApiException(
                    ConnectApiException.NO_ANSWER, "The Secret " + name + " holds no CA yet."));
  }

  private static Connection connect(CertificateAndKey ca, Instant now) {
    var authority = new CertificateAuthority(ca, List.of(), List.of());
    HttpClient http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(TIMEOUT.dividedBy(2))
            .sslContext(
                authority
                    .issue(CertificateSubject.OPERATOR, now, VALIDITY)
                    .tls(authority.trusted()))
            .build();
    return new Connection(ca, http, now.plus(VALIDITY.dividedBy(2)));
  }
}
