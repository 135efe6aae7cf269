package dev.castellan.operator.kafka.client;

import dev.castellan.core.access.Address;
import dev.castellan.core.access.ExternalSettings;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.LeaderLease;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.pki.Pem;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.config.SslConfigs;

/**
 * Connects with what Secrets hold: the operator's certificate for a cluster that it runs, or the
 * settings of spec.external.
 */
public final class SecretKafkaConnections implements KafkaConnections, AutoCloseable {
  /** A replaced client stays open this long, for the passes of work that still hold it. */
  private static final Duration LINGER = Duration.ofMinutes(2);

  private final KubernetesClient client;
  private final List<String> tokenUrls;
  private final Clock clock;
  private final MeterRegistry meters;
  private final LeaderLease lease;
  private final ClusterEndpoints endpoints;
  private final Map<ClusterKey, ClusterClients> clusters = new ConcurrentHashMap<>();
  private final Set<Admin> retired = ConcurrentHashMap.newKeySet();

  public SecretKafkaConnections(
      KubernetesClient client,
      OperatorSettings settings,
      Clock clock,
      MeterRegistry meters,
      LeaderLease lease,
      ClusterCache existing,
      ClusterEndpoints endpoints) {
    this.client = client;
    this.tokenUrls = settings.oauthTokenUrls();
    this.clock = clock;
    this.meters = meters;
    this.lease = lease;
    this.endpoints = endpoints;
    existing.onChange(
        changed ->
            clusters.keySet().stream()
                .filter(key -> existing.get(key).isEmpty())
                .forEach(gone -> CompletableFuture.runAsync(() -> forget(gone))));
  }

  /** See {@link ExternalSettings#of}; here with the key in the form that Kafka reads. */
  public static Map<String, String> security(Map<String, String> secret, List<String> tokenUrls) {
    Map<String, String> settings = new HashMap<>(ExternalSettings.of(secret, tokenUrls));
    if (!settings.containsKey(SslConfigs.SSL_KEY_PASSWORD_CONFIG)) {
      // cert-manager writes PKCS #1 by default, which Kafka cannot read.
      settings.computeIfPresent(
          SslConfigs.SSL_KEYSTORE_KEY_CONFIG, (name, pem) -> Pem.key(pem).map(Pem::of).orElse(pem));
    }
    return settings;
  }

  @Override
  public Admin admin(KafkaCluster cluster) {
    KafkaClusterSpec.External external = cluster.spec().external();
    return clients(cluster)
        .admin(
            cluster,
            AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG,
            external == null ? endpoints.brokers(cluster) : external.bootstrapServers());
  }

  @Override
  public Admin controllerAdmin(KafkaCluster cluster) {
    requireOurs(cluster, "controllers");
    return clients(cluster)
        .admin(
            cluster,
            AdminClientConfig.BOOTSTRAP_CONTROLLERS_CONFIG,
            endpoints.controllers(cluster));
  }

  @Override
  public Map<String, ?> securitySettings(KafkaCluster cluster) {
    return clients(cluster).securitySettings(cluster);
  }

  @Override
  public HttpClient guardClient(KafkaCluster cluster) {
    requireOurs(cluster, "guard");
    return clients(cluster).guard(cluster);
  }

  @Override
  public URI guardUri(KafkaCluster cluster, String brokerHost, int nodeId) {
    return URI.create("https://" + new Address(brokerHost, ClusterNames.GUARD_PORT) + "/");
  }

  @Override
  public void close() {
    clusters.keySet().forEach(this::forget);
    retired.forEach(this::closeNow);
  }

  private ClusterClients clients(KafkaCluster cluster) {
    return clusters.computeIfAbsent(
        ClusterKey.of(cluster),
        key ->
            new ClusterClients(
                client,
                clock,
                key,
                tokenUrls,
                admin -> MeteredAdmin.around(admin, meters, lease, key),
                this::retire));
  }

  private void forget(ClusterKey cluster) {
    ClusterClients clients = clusters.remove(cluster);
    if (clients != null) {
      clients.retireAll();
      MeteredAdmin.forget(meters, cluster);
    }
  }

  private void retire(Admin admin) {
    retired.add(admin);
    CompletableFuture.delayedExecutor(LINGER.toSeconds(), TimeUnit.SECONDS)
        .execute(() -> closeNow(admin));
  }

  private void closeNow(Admin admin) {
    if (retired.remove(admin)) {
      admin.close(Duration.ZERO);
    }
  }

  private static void requireOurs(KafkaCluster cluster, String what) {
    if (cluster.spec().external() != null) {
      throw new ClusterUnavailableException(
          "An external cluster has no " + what + " that the operator can reach.");
    }
  }
}
