package dev.castellan.operator.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.core.cluster.ClusterPlanner;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.launch.LauncherConfig;
import dev.castellan.core.launch.NodeReport;
import dev.castellan.core.launch.NodeReport.Phase;
import dev.castellan.core.launch.PodLayout;
import dev.castellan.crds.Condition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.operator.cluster.access.ClusterAccessProvisioner;
import dev.castellan.operator.cluster.access.ClusterAccessReconciler;
import dev.castellan.operator.cluster.access.NodeConnectionConfig;
import dev.castellan.operator.kafka.client.ClusterEndpoints;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.guard.RecentClientReader;
import dev.castellan.operator.kafka.reassignment.ReassignmentControllers;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.kubernetes.WritePriority;
import dev.castellan.operator.testing.DirectConnections;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.ScriptedBackupStore;
import dev.castellan.operator.testing.ShiftedClock;
import dev.castellan.operator.testing.SimulatedStatefulSets;
import dev.castellan.operator.testing.TestOperator;
import dev.castellan.operator.testing.TestWiring;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.awaitility.core.ConditionFactory;

/**
 * The cluster feature on the mock API server. Every cluster is called "main", and one embedded
 * Kafka answers for all.
 */
final class ClusterFixture implements AutoCloseable {
  static final String POD = "main-nodes-0";
  static final String CLAIM = "data-" + POD;

  final MockApi api = new MockApi();
  final ScriptedBackupStore backups = new ScriptedBackupStore();
  final KubernetesClient client = api.client();
  final ShiftedClock clock = new ShiftedClock(Duration.ZERO);

  /** What each namespace's launcher says. */
  final Map<String, NodeReport> reports = new ConcurrentHashMap<>();

  private final EmbeddedKafka kafka;
  private final DirectConnections connections;
  private final SimulatedStatefulSets statefulSets = new SimulatedStatefulSets(client);
  private TestOperator operator;

  ClusterFixture(EmbeddedKafka kafka) {
    this.kafka = kafka;
    connections =
        new DirectConnections(kafka) {
          @Override
          public Admin admin(KafkaCluster cluster) {
            var external = cluster.spec().external();
            if (external != null && !external.bootstrapServers().equals(kafka.bootstrapServers())) {
              throw new ClusterUnavailableException("No such host.");
            }
            return super.admin(cluster);
          }
        };
    client
        .resource(new NodeBuilder().withNewMetadata().withName("worker").endMetadata().build())
        .create();
    startOperator(TestOperator.SETTINGS);
  }

  static ConditionFactory patiently() {
    return await().atMost(Duration.ofMinutes(1)).pollInSameThread().ignoreExceptions();
  }

  static String pool(String more) {
    return "pools: [{name: nodes, roles: [controller, broker], replicas: 1%s}]\n".formatted(more);
  }

  void restartOperator() throws Exception {
    restartOperator(TestOperator.SETTINGS);
  }

  void restartOperator(OperatorSettings settings) throws Exception {
    operator.close();
    startOperator(settings);
  }

  KafkaCluster apply(String namespace, String spec, Map<String, String> annotations) {
    return api.apply(
        KafkaCluster.class,
        "apiVersion: castellan.dev/v1\nkind: KafkaCluster\nmetadata: {name: main, namespace: %s, annotations: %s}\nspec:\n%s"
            .formatted(
                namespace,
                client.getKubernetesSerialization().asJson(annotations),
                spec.indent(2)));
  }

  KafkaCluster apply(String namespace, String spec) {
    return apply(namespace, spec, Map.of());
  }

  /** Applies a new cluster that has drawn the embedded Kafka's id. */
  void applyWithKafkasId(String namespace, String spec) {
    KafkaCluster planned =
        client
            .getKubernetesSerialization()
            .unmarshal(
                "metadata: {name: main, namespace: %s}\nspec:\n%s"
                    .formatted(namespace, spec.indent(2)),
                KafkaCluster.class);
    apply(
        namespace,
        spec,
        Map.of(
            PersistedClusterState.ANNOTATION,
            ClusterPlanner.plan(planned, null, Map.of(), kafka::clusterId).persisted().toJson()));
  }

  <T extends HasMetadata> T get(Class<T> kind, String namespace, String name) {
    return client.resources(kind).inNamespace(namespace).withName(name).get();
  }

  KafkaCluster cluster(String namespace) {
    return get(KafkaCluster.class, namespace, "main");
  }

  StatefulSet statefulSet(String namespace) {
    return patiently()
        .until(() -> get(StatefulSet.class, namespace, "main-nodes"), Objects::nonNull);
  }

  LauncherConfig orders(String namespace) {
    return patiently()
        .until(
            () ->
                LauncherConfig.parse(
                    get(ConfigMap.class, namespace, "main-nodes")
                        .getData()
                        .get(PodLayout.LAUNCHER_CONFIG)),
            Objects::nonNull);
  }

  /** Waits for Ready to give this reason, and these words, for the latest generation. */
  void awaitReason(String namespace, Reason reason, String... words) {
    patiently()
        .untilAsserted(
            () -> {
              Optional.ofNullable(get(StatefulSet.class, namespace, "main-nodes"))
                  .ifPresent(statefulSets::observe);
              KafkaCluster cluster = cluster(namespace);
              Condition ready =
                  Condition.find(cluster.status().conditions(), Condition.READY).orElseThrow();
              assertThat(ready.reason() + ": " + ready.message())
                  .startsWith(reason.text())
                  .contains(Stream.concat(Stream.of(":"), Stream.of(words)).toList());
              assertThat(ready.observedGeneration())
                  .isEqualTo(cluster.getMetadata().getGeneration());
            });
  }

  void awaitEvent(String namespace, String... words) {
    patiently()
        .untilAsserted(
            () ->
                assertThat(api.events(namespace, "main"))
                    .anySatisfy(event -> assertThat(event).contains(words)));
  }

  /** Makes the first pod, and its claim if there is none, from the StatefulSet as it is now. */
  void runPod(String namespace, Phase phase) {
    StatefulSet set = statefulSet(namespace);
    reports.put(namespace, new NodeReport(phase, 100, 90));
    statefulSets.createPod(set, 0, true, phase == Phase.RUNNING);
  }

  /** In the topic feature's place. */
  void countOffline(String namespace, int partitions) {
    var counts = new KafkaClusterStatus.TopicCounts(0, 1, 1, partitions);
    operator
        .kube()
        .status()
        .update(
            cluster(namespace),
            WritePriority.URGENT,
            KafkaClusterStatus.EMPTY,
            status -> status.withTopics(counts, null, null, null));
  }

  /** Makes the operator look now. */
  void poke(String namespace) {
    client
        .resource(cluster(namespace))
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"metadata\":{\"annotations\":{\"poke\":\"" + UUID.randomUUID() + "\"}}}");
  }

  /** Deletes the resource, and what the garbage collector would. */
  void delete(String namespace) {
    client.resource(cluster(namespace)).delete();
    patiently()
        .until(
            () -> {
              long deleted = 0;
              for (Class<? extends HasMetadata> kind :
                  List.<Class<? extends HasMetadata>>of(
                      StatefulSet.class,
                      ConfigMap.class,
                      Service.class,
                      Secret.class,
                      PodDisruptionBudget.class)) {
                deleted +=
                    client.resources(kind).inNamespace(namespace).list().getItems().stream()
                        .filter(object -> !object.getMetadata().getOwnerReferences().isEmpty())
                        .mapToLong(object -> client.resource(object).delete().size())
                        .sum();
              }
              return deleted == 0;
            });
    client.pods().inNamespace(namespace).delete();
  }

  @Override
  public void close() throws Exception {
    operator.close();
    connections.close();
    api.close();
  }

  private void startOperator(OperatorSettings settings) {
    operator =
        new TestOperator(
            api,
            settings,
            clock,
            () -> true,
            (sdk, kube) -> {
              ReassignmentControllers reassignments = TestWiring.reassignments(kube, connections);
              // In the topic feature's place: no drain starts before it declares assignments.
              kube.clusters()
                  .onChange(
                      key ->
                          kube.clusters()
                              .get(key)
                              .ifPresent(
                                  cluster ->
                                      reassignments.reassignTopics(cluster, Map.of(), Map.of())));
              kube.register(
                  sdk,
                  ClusterFeature.reconciler(
                      kube.client(),
                      kube.settings(),
                      kube.clock(),
                      kube.meters(),
                      kube.leadership(),
                      kube.clusters(),
                      kube.status(),
                      kube.events(),
                      connections,
                      reassignments,
                      withoutHandshakes(
                          new ClusterAccessReconciler(
                              kube.client(),
                              kube.events(),
                              kube.clusters(),
                              kube.meters(),
                              kube.clock(),
                              kube.settings().namespace(),
                              ClusterEndpoints.IN_CLUSTER)),
                      cluster -> Optional.empty(),
                      pods ->
                          pods.stream()
                              .collect(
                                  Collectors.toMap(
                                      pod -> pod.getMetadata().getName(),
                                      pod -> reports.get(pod.getMetadata().getNamespace()))),
                      new RecentClientReader(connections, TestWiring.pods(kube), kube.namespaces()),
                      backups));
              return reassignments;
            });
  }

  /** The embedded Kafka has no certificates to confirm. */
  private static ClusterAccessProvisioner withoutHandshakes(ClusterAccessProvisioner real) {
    return new ClusterAccessProvisioner() {
      @Override
      public NodeConnectionConfig ensure(
          KafkaCluster cluster, ClientAccess clients, List<ClusterNode> nodes) {
        return real.ensure(cluster, clients, nodes);
      }

      @Override
      public void renew(KafkaCluster cluster, List<ClusterNode> nodes) {
        real.renew(cluster, nodes);
      }

      @Override
      public Optional<String> confirm(KafkaCluster cluster, List<ClusterNode> nodes) {
        return Optional.empty();
      }
    };
  }
}
