package dev.castellan.operator.cluster.operations;

import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.cluster.PersistedClusterState.PersistedPool;
import dev.castellan.core.workload.DeferredRestarts;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Pool;
import dev.castellan.operator.cluster.operations.OperationsPhase.Input;
import dev.castellan.operator.cluster.operations.OperationsPhase.Result;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.SimulatedStatefulSets;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetBuilder;
import io.fabric8.kubernetes.client.dsl.NonDeletingOperation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * A cluster on the mock API server whose pods start and stop the nodes of an embedded Kafka: nodes
 * 0 to 2 are the pool "nodes", and node 3 is the pool "extra".
 */
final class OperationsFixture {
  static final String NAMESPACE = "kafka";

  private static final ClusterNames NAMES = new ClusterNames(NAMESPACE, "main");

  final Map<String, Integer> wanted = new LinkedHashMap<>();

  /** The nodes whose pod was deleted by the operator, in order. */
  final List<Integer> restarted = new ArrayList<>();

  /** The nodes whose Kubernetes node is away. */
  final Set<Integer> away = new HashSet<>();

  /** Whether writes of the disruption budget are lost. */
  boolean budgetFrozen;

  private final DisruptionBudgetWriter budget;
  private final MockApi api;
  private final EmbeddedKafka kafka;
  private final SimulatedStatefulSets simulated;
  private final PersistedClusterState persisted;
  private final Map<String, StatefulSet> statefulSets = new HashMap<>();
  private final Map<Integer, Boolean> running = new HashMap<>();

  OperationsFixture(MockApi api, EmbeddedKafka kafka, DisruptionBudgetWriter budget) {
    this.budget = budget;
    this.api = api;
    this.kafka = kafka;
    api.apply(
        KafkaCluster.class,
        "--- {apiVersion: castellan.dev/v1, kind: KafkaCluster, metadata: {name: main, namespace: kafka}, spec: {pools: [{name: nodes, roles: [controller, broker], replicas: 3}]}}");
    simulated = new SimulatedStatefulSets(api.client());
    wanted.put("nodes", 3);
    wanted.put("extra", 1);
    var pools = new TreeMap<String, PersistedPool>();
    pools.put(
        "nodes", new PersistedPool(0, List.of(Pool.Role.CONTROLLER, Pool.Role.BROKER), false, 3));
    pools.put("extra", new PersistedPool(3, List.of(Pool.Role.BROKER), false, 1));
    persisted =
        new PersistedClusterState(
            1,
            "main",
            kafka.clusterId(),
            null,
            null,
            "4.4.0",
            "4.4",
            new TreeMap<>(),
            pools,
            new TreeSet<>(),
            null);
    wanted.forEach(this::scale);
    syncPods();
  }

  KafkaCluster cluster() {
    return api.client().resources(KafkaCluster.class).inNamespace(NAMESPACE).withName("main").get();
  }

  Input input() {
    Map<String, Pod> pods = new HashMap<>();
    ClusterNodeMapper.list(api.client(), cluster())
        .forEach(pod -> pods.put(pod.getMetadata().getName(), pod));
    return new Input(
        cluster(),
        new ClusterNodeMapper(
            NAMES,
            persisted,
            wanted,
            statefulSets,
            true,
            pods,
            DeferredRestarts.none(Instant.now())),
        false,
        null);
  }

  void render(Result result) {
    if (!budgetFrozen) {
      writeBudget(result.allowsEviction());
    }
    wanted.keySet().forEach(pool -> scale(pool, result.replicas().getOrDefault(pool, 0)));
    syncPods();
  }

  /** Stops and starts nodes until they match the pods that should exist. */
  void syncPods() {
    for (int id = 0; id < 4; id++) {
      StatefulSet set = statefulSets.get(NAMES.statefulSet(id < 3 ? "nodes" : "extra"));
      int ordinal = id % 3;
      var pod =
          api.client()
              .pods()
              .inNamespace(NAMESPACE)
              .withName(set.getMetadata().getName() + "-" + ordinal);
      boolean counted = ordinal < set.getSpec().getReplicas();
      boolean deleted = running.containsKey(id) && pod.get() == null;
      boolean runs = !away.contains(id);
      if (running.containsKey(id) && (deleted || !counted || running.get(id) != runs)) {
        kafka.stop(id);
        pod.delete();
        running.remove(id);
      }
      if (deleted) {
        restarted.add(id);
      }
      if (counted && !running.containsKey(id)) {
        if (runs) {
          kafka.start(id);
        }
        simulated.createPod(set, ordinal, runs, runs);
        running.put(id, runs);
      }
    }
  }

  void leaveBudgetOpen() {
    writeBudget(true);
    budgetFrozen = true;
  }

  private void writeBudget(boolean allowsEviction) {
    budget.write(cluster(), input().pods().podCount(), allowsEviction);
  }

  private void scale(String pool, int replicas) {
    StatefulSet set =
        new StatefulSetBuilder()
            .withNewMetadata()
            .withNamespace(NAMESPACE)
            .withName(NAMES.statefulSet(pool))
            .endMetadata()
            .withNewSpec()
            .withReplicas(replicas)
            .withNewTemplate()
            .withNewMetadata()
            .withLabels(Labels.ofCluster("main"))
            .endMetadata()
            .endTemplate()
            .endSpec()
            .build();
    StatefulSet written = api.client().resource(set).createOr(NonDeletingOperation::update);
    statefulSets.put(NAMES.statefulSet(pool), simulated.observe(written));
  }
}
