package dev.castellan.operator.backup;

import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import dev.castellan.core.backup.BackupJson;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.operator.kafka.client.ClusterEndpoints;
import dev.castellan.operator.pki.ClusterAuthorities;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.testing.Kube;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.ShiftedClock;
import dev.castellan.operator.testing.TestOperator;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import javax.net.ssl.SSLParameters;

/** The feature's parts on a mock API server, with HTTPS servers on loopback in place of pods. */
final class BackupRig implements AutoCloseable {
  static final String NAMESPACE = "kafka";
  static final String STORE = "destination: 's3://bucket/kafka', credentialsSecret: s3";

  final MockApi api = new MockApi();
  final KubernetesClient client = api.client();
  final ShiftedClock clock = new ShiftedClock(Duration.ZERO);
  final TestOperator operator = new TestOperator(api);
  final Kube kube = operator.kube();
  final BackupPods pods = new BackupPods(kube.client(), kube.settings(), kube.informers());
  final WorkloadWriter writer =
      new WorkloadWriter(
          kube.client(), kube.events(), kube.settings(), ClusterEndpoints.IN_CLUSTER, clock);
  private final List<HttpsServer> servers = new ArrayList<>();

  BackupRig() {
    api.createNamespace(NAMESPACE, Map.of());
    api.putSecret(
        NAMESPACE,
        "main-ca",
        ClusterAuthorities.create(clock.instant(), Duration.ofDays(3650)).files());
    credentials("first");
  }

  void credentials(String key) {
    api.putSecret(
        NAMESPACE, "s3", Map.of("AWS_ACCESS_KEY_ID", "id\n", "AWS_SECRET_ACCESS_KEY", key));
  }

  /** Applies the cluster main, with a ready broker. */
  KafkaCluster cluster(String spec) {
    KafkaCluster cluster =
        api.apply(
            KafkaCluster.class,
            "apiVersion: castellan.dev/v1\nkind: KafkaCluster\nmetadata: {name: main, namespace: kafka}\nspec: {"
                + spec
                + "}");
    if (cluster.getStatus() == null) {
      cluster.setStatus(
          client
              .getKubernetesSerialization()
              .unmarshal(
                  "clusterId: one\nnodes: [{roles: [broker], ready: true}]",
                  KafkaClusterStatus.class));
      client.resource(cluster).updateStatus();
    }
    until(
        () ->
            kube.clusters().all().stream()
                .anyMatch(seen -> seen.getStatus() != null && seen.spec().equals(cluster.spec())));
    return cluster();
  }

  KafkaCluster cluster() {
    return get(KafkaCluster.class, "main");
  }

  <T extends HasMetadata> T get(Class<T> kind, String name) {
    return client.resources(kind).inNamespace(NAMESPACE).withName(name).get();
  }

  Map<String, String> files(BackupWorkload workload) {
    return Secrets.text(get(Secret.class, workload.secret()));
  }

  /**
   * Starts a pod of the template.
   *
   * @param certificates the workload whose certificates its server has
   * @param answer from a request's JSON to the answer
   */
  void startPod(
      BackupWorkload workload,
      PodTemplateSpec template,
      BackupWorkload certificates,
      Function<byte[], Object> answer)
      throws IOException {
    ApiCertificates keys = ApiCertificates.read(files(certificates)).orElseThrow();
    HttpsServer server =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    servers.add(server);
    server.setHttpsConfigurator(
        new HttpsConfigurator(keys.server().tls(keys.ca())) {
          @Override
          public void configure(HttpsParameters connection) {
            SSLParameters mutual = getSSLContext().getDefaultSSLParameters();
            mutual.setNeedClientAuth(true);
            connection.setSSLParameters(mutual);
          }
        });
    server.createContext(
        "/",
        exchange -> {
          byte[] body = BackupJson.write(answer.apply(exchange.getRequestBody().readAllBytes()));
          exchange.sendResponseHeaders(200, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    server.start();
    template
        .getSpec()
        .getContainers()
        .get(0)
        .getPorts()
        .get(0)
        .setContainerPort(server.getAddress().getPort());
    client
        .resource(
            new PodBuilder()
                .withNewMetadataLike(template.getMetadata())
                .withNamespace(NAMESPACE)
                .withName(workload.name() + "-0")
                .endMetadata()
                .withSpec(template.getSpec())
                .withNewStatus()
                .withPodIP(server.getAddress().getAddress().getHostAddress())
                .addNewCondition()
                .withType("Ready")
                .withStatus("True")
                .endCondition()
                .endStatus()
                .build())
        .create();
    until(() -> !pods.of(workload).isEmpty());
  }

  void stopPods(BackupWorkload workload) {
    pods.of(workload).forEach(pod -> client.resource(pod).delete());
    until(() -> pods.of(workload).isEmpty());
  }

  static void until(Callable<Boolean> condition) {
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(60))
        .until(condition);
  }

  @Override
  public void close() throws Exception {
    servers.forEach(server -> server.stop(0));
    pods.close();
    operator.close();
    api.close();
  }
}
