package dev.castellan.operator.kafka.client;

import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Secrets;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.http.HttpClient;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLContext;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * One cluster's clients. Each is made anew when its address or its Secret has changed, or when the
 * nodes that it knew have all gone silent.
 */
final class ClusterClients {
  private static final Duration SECRET_MAX_AGE = Duration.ofSeconds(5);

  private record CachedAdmin(Map<String, String> from, Admin client, AdminLivenessCheck liveness) {}

  private record MadeGuard(Map<String, String> from, HttpClient client) {}

  private final KubernetesClient client;
  private final Clock clock;
  private final ClusterKey key;
  private final List<String> tokenUrls;
  private final UnaryOperator<Admin> metered;
  private final Consumer<Admin> retire;
  private final Map<String, CachedAdmin> admins = new HashMap<>();
  private @Nullable MadeGuard guard;
  private @Nullable String secretName;
  private Map<String, String> secret = Map.of();
  private Instant secretExpires = Instant.MIN;

  /**
   * @param retire takes a client that is no longer handed out, but may still be in use
   */
  ClusterClients(
      KubernetesClient client,
      Clock clock,
      ClusterKey key,
      List<String> tokenUrls,
      UnaryOperator<Admin> metered,
      Consumer<Admin> retire) {
    this.client = client;
    this.clock = clock;
    this.metered = metered;
    this.key = key;
    this.tokenUrls = tokenUrls;
    this.retire = retire;
  }

  /**
   * @param bootstrapSetting bootstrap.servers or bootstrap.controllers
   */
  synchronized Admin admin(KafkaCluster cluster, String bootstrapSetting, String addresses) {
    Map<String, String> from = new HashMap<>(secret(cluster));
    from.put(" addresses", addresses);
    CachedAdmin made = admins.get(bootstrapSetting);
    if (made != null && made.from().equals(from) && !made.liveness().hasStopped()) {
      return made.client();
    }
    boolean ours = cluster.spec().external() == null;
    Map<String, Object> settings = new HashMap<>(security(cluster));
    settings.put(bootstrapSetting, addresses);
    settings.put(AdminClientConfig.CLIENT_ID_CONFIG, "castellan-operator");
    // A request to a broker that has died is given up, and sent to another, by the time Kafka has
    // fenced it. With ZooKeeper, a healthy request can take longer.
    settings.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, ours ? 6_000 : 15_000);
    settings.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, 30_000);
    // The address of a pod that is gone swallows packets; move on to the next one soon.
    settings.put(AdminClientConfig.SOCKET_CONNECTION_SETUP_TIMEOUT_MS_CONFIG, 3_000);
    settings.put(AdminClientConfig.SOCKET_CONNECTION_SETUP_TIMEOUT_MAX_MS_CONFIG, 10_000);
    // Until its metadata expires, a client keeps calling a broker that has died, or believes after
    // an election that there is no controller. The refresh names no topic, so it is cheap.
    settings.put(AdminClientConfig.METADATA_MAX_AGE_CONFIG, 2_000);
    // A new leader serves within milliseconds, and a wave of them within a second or two. But a
    // controller that has no metadata yet logs an error for each request.
    boolean toBrokers = bootstrapSetting.equals(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG);
    settings.put(AdminClientConfig.RETRY_BACKOFF_MAX_MS_CONFIG, ours ? 250 : 1_000);
    settings.put(AdminClientConfig.RETRY_BACKOFF_MS_CONFIG, toBrokers ? 10 : 100);
    // AdminLivenessCheck takes its place.
    settings.put(AdminClientConfig.METADATA_RECOVERY_STRATEGY_CONFIG, "none");
    settings.put(AdminClientConfig.METRIC_REPORTER_CLASSES_CONFIG, "");
    if (ours) {
      // A node that has just started is found within this long.
      settings.put(AdminClientConfig.RECONNECT_BACKOFF_MAX_MS_CONFIG, 250);
    }
    Admin admin = metered.apply(create(cluster, settings, addresses));
    admins.put(bootstrapSetting, new CachedAdmin(from, admin, new AdminLivenessCheck(admin)));
    if (made != null) {
      retire.accept(made.client());
    }
    return admin;
  }

  synchronized Map<String, ?> securitySettings(KafkaCluster cluster) {
    secret(cluster);
    return security(cluster);
  }

  synchronized HttpClient guard(KafkaCluster cluster) {
    Map<String, String> files = secret(cluster);
    if (guard == null || !guard.from().equals(files)) {
      SSLContext tls =
          CertificateAndKey.read(files)
              .orElseThrow(
                  () ->
                      new ClusterUnavailableException(
                          "The Secret "
                              + secretName
                              + " holds no certificate. The operator will issue one."))
              .tls(Pem.certificates(files.get(Secrets.CA_CRT)));
      guard =
          new MadeGuard(
              files,
              HttpClient.newBuilder()
                  .sslContext(tls)
                  .version(HttpClient.Version.HTTP_1_1)
                  .proxy(HttpClient.Builder.NO_PROXY)
                  .connectTimeout(Duration.ofSeconds(3))
                  .build());
    }
    return guard.client();
  }

  synchronized void retireAll() {
    admins.values().forEach(made -> retire.accept(made.client()));
    admins.clear();
  }

  private Map<String, String> security(KafkaCluster cluster) {
    try {
      return SecretKafkaConnections.security(secret, tokenUrls);
    } catch (InvalidAccessException refused) {
      throw new ClusterUnavailableException(
          describeSecret(cluster) + " cannot be used. " + refused.getMessage());
    }
  }

  private Admin create(KafkaCluster cluster, Map<String, Object> settings, String addresses) {
    try {
      return Admin.create(settings);
    } catch (KafkaException failure) {
      // Kafka's message can quote what it failed to parse, so neither it nor the cause is passed
      // on.
      for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
        if (String.valueOf(cause.getMessage()).contains("bootstrap.")) {
          throw new ClusterUnavailableException(
              cluster.spec().external() == null
                  ? "No node has a DNS name yet. Waiting for the pods."
                  : "spec.external.bootstrapServers is \""
                      + addresses
                      + "\", which holds no host:port that resolves. Correct it, or check DNS.");
        }
      }
      throw new ClusterUnavailableException(
          describeSecret(cluster)
              + " has a certificate, key or ssl setting that Kafka's client cannot load. Check that they are PEM and belong together.");
    }
  }

  private String describeSecret(KafkaCluster cluster) {
    return "The Secret "
        + secretName
        + (cluster.spec().external() == null ? "" : " of spec.external.clientSecret");
  }

  private Map<String, String> secret(KafkaCluster cluster) {
    KafkaClusterSpec.External external = cluster.spec().external();
    String name =
        external == null ? Secrets.operator(ClusterNames.of(cluster)) : external.clientSecret();
    Instant now = clock.instant();
    boolean same = Objects.equals(name, secretName);
    if (same && now.isBefore(secretExpires)) {
      return secret;
    }
    try {
      secret =
          name == null
              ? Map.of()
              : Secrets.named(client, key.namespace(), "spec.external.clientSecret", name);
    } catch (InvalidAccessException missing) {
      throw new ClusterUnavailableException(
          external == null
              ? "The operator's certificate for this cluster is not issued yet."
              : String.valueOf(missing.getMessage()));
    } catch (KubernetesClientException unreachable) {
      // Kafka may be well while the API server is not.
      if (!same) {
        throw new ClusterUnavailableException(
            "The Secret " + name + " cannot be read: " + unreachable.getMessage(), unreachable);
      }
    }
    secretName = name;
    secretExpires = now.plus(SECRET_MAX_AGE);
    return secret;
  }
}
