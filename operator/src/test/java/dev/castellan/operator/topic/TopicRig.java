package dev.castellan.operator.topic;

import static org.awaitility.Awaitility.await;

import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.operator.kafka.RestoreTargets;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.client.SecretKafkaConnections;
import dev.castellan.operator.kafka.guard.MarkerCaches;
import dev.castellan.operator.kafka.reassignment.ReassignmentControllers;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.testing.Kube;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.ScriptedBackupStore;
import dev.castellan.operator.testing.TestOperator;
import dev.castellan.operator.testing.TestWiring;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.admin.Admin;
import org.awaitility.core.ConditionFactory;

/**
 * The topic feature against a mock API server. Every KafkaCluster with pools stands for the given
 * Kafka; an external one is reached as in production.
 */
public final class TopicRig implements AutoCloseable {
  public final MockApi api = new MockApi();
  public final ScriptedBackupStore backups = new ScriptedBackupStore();

  private final EmbeddedKafka kafka;
  private final Admin admin;
  private final UnaryOperator<Admin> between;
  private final Admin fake;
  private TestOperator operator;
  private RestoreTargets restoreTargets;

  /**
   * @param kafka null when all clusters are external
   */
  public TopicRig(EmbeddedKafka kafka) {
    this(kafka, admin -> admin);
  }

  /**
   * @param between stands between the operator and Kafka
   */
  public TopicRig(EmbeddedKafka kafka, UnaryOperator<Admin> between) {
    this(kafka, between, null, Clock.systemUTC());
  }

  /** Every external cluster stands for the fake, and nothing connects to its address. */
  TopicRig(FakeKafka fake, Clock clock) {
    this(null, admin -> admin, fake.admin(), clock);
  }

  private TopicRig(EmbeddedKafka kafka, UnaryOperator<Admin> between, Admin fake, Clock clock) {
    this.fake = fake;
    this.kafka = kafka;
    this.between = between;
    admin = kafka == null ? null : between.apply(kafka.admin());
    api.createNamespace("kafka", Map.of());
    start(TestOperator.SETTINGS, clock);
  }

  public static ConditionFactory eventually() {
    return await()
        .atMost(Duration.ofSeconds(90))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(200))
        .pollInSameThread();
  }

  public void start() {
    start(TestOperator.SETTINGS);
  }

  public void start(OperatorSettings settings) {
    start(settings, Clock.systemUTC());
  }

  public void start(OperatorSettings settings, Clock clock) {
    operator =
        new TestOperator(
            api,
            settings,
            clock,
            () -> true,
            (sdk, kube) -> {
              SecretKafkaConnections external = TestWiring.connections(kube);
              KafkaConnections connections = new Connections(external);
              ReassignmentControllers reassignments = TestWiring.reassignments(kube, connections);
              TopicFeature topics =
                  TestWiring.startTopics(
                      kube,
                      connections,
                      new MarkerCaches(kube.client(), kube.clusters(), connections),
                      reassignments,
                      backups);
              restoreTargets = topics;
              return () -> {
                topics.close();
                reassignments.close();
                external.close();
              };
            });
  }

  public void stop() throws Exception {
    operator.close();
  }

  public RestoreTargets restoreTargets() {
    return restoreTargets;
  }

  public Kube kube() {
    return operator.kube();
  }

  /**
   * Applies a cluster whose deletions go ahead at once. The extra fields of its spec are YAML, such
   * as "tenants: []".
   */
  public void cluster(String namespace, String name, String... fields) {
    List<String> spec = new ArrayList<>(List.of(fields));
    if (spec.stream().noneMatch(field -> field.startsWith("external:"))) {
      spec.add("pools: [{name: nodes, roles: [controller, broker], replicas: 3}]");
    }
    if (spec.stream().noneMatch(field -> field.startsWith("topics:"))) {
      spec.add("topics: {inUseWindow: 0s, gracePeriod: 0s, massDeletion: {limit: 1000}}");
    }
    api.apply(
        KafkaCluster.class,
        "apiVersion: castellan.dev/v1\nkind: KafkaCluster\nmetadata: {namespace: %s, name: %s}\nspec: {%s}"
            .formatted(namespace, name, String.join(", ", spec)));
  }

  public KafkaClusterStatus clusterStatus(String namespace, String name) {
    return api.client()
        .resources(KafkaCluster.class)
        .inNamespace(namespace)
        .withName(name)
        .require()
        .status();
  }

  /** A KafkaTopic in namespace kafka, applied or not. */
  public TopicResource topic(String name) {
    return topic("kafka", name);
  }

  public TopicResource topic(String namespace, String name) {
    return new TopicResource(api, namespace, name);
  }

  @Override
  public void close() throws Exception {
    stop();
    api.close();
  }

  private final class Connections implements KafkaConnections {
    private final HttpClient http =
        HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
    private final KafkaConnections external;

    Connections(KafkaConnections external) {
      this.external = external;
    }

    @Override
    public Admin admin(KafkaCluster cluster) {
      if (fake != null) {
        return fake;
      }
      return cluster.spec().external() == null ? admin : between.apply(external.admin(cluster));
    }

    @Override
    public Admin controllerAdmin(KafkaCluster cluster) {
      throw new UnsupportedOperationException("Topics go through the brokers");
    }

    @Override
    public Map<String, ?> securitySettings(KafkaCluster cluster) {
      return cluster.spec().external() == null ? Map.of() : external.securitySettings(cluster);
    }

    @Override
    public HttpClient guardClient(KafkaCluster cluster) {
      return http;
    }

    @Override
    public URI guardUri(KafkaCluster cluster, String brokerHost, int nodeId) {
      return URI.create("http://127.0.0.1:" + kafka.guardPort(nodeId) + "/");
    }
  }
}
