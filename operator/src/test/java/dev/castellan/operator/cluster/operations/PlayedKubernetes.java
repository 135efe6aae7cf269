package dev.castellan.operator.cluster.operations;

import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Pool;
import dev.castellan.operator.cluster.operations.ClusterOperationRunner.Input;
import dev.castellan.operator.cluster.operations.ClusterOperationRunner.PoolState;
import dev.castellan.operator.cluster.operations.ClusterOperationRunner.Result;
import dev.castellan.operator.cluster.resources.ClusterResourceBuilder;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.TestOperator;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetBuilder;
import io.fabric8.kubernetes.client.dsl.NonDeletingOperation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Plays the StatefulSet controller and the kubelet, which the mock API server lacks, for an
 * embedded Kafka: nodes 0 to 2 are the pool "nodes", and node 3 is the pool "extra".
 */
final class PlayedKubernetes {
  static final String NAMESPACE = "kafka";

  final Map<String, Integer> wanted = new HashMap<>(Map.of("nodes", 3, "extra", 1));

  /** The nodes whose pod was deleted by the operator, in order. */
  final List<Integer> restarted = new ArrayList<>();

  /** The nodes whose Kubernetes node is away. */
  final Set<Integer> away = new HashSet<>();

  /** Whether writes of the disruption budget are lost. */
  boolean budgetFrozen;

  private final MockApi api;
  private final EmbeddedKafka kafka;
  private final Map<String, Integer> replicas = new HashMap<>(wanted);
  private final Map<Integer, Boolean> running = new HashMap<>();

  PlayedKubernetes(MockApi api, EmbeddedKafka kafka) {
    this.api = api;
    this.kafka = kafka;
    api.apply(
        KafkaCluster.class,
        "--- {apiVersion: castellan.dev/v1, kind: KafkaCluster, metadata: {name: main, namespace: kafka}, spec: {pools: [{name: nodes, roles: [controller, broker], replicas: 3}]}}");
    settle();
  }

  KafkaCluster cluster() {
    return api.client().resources(KafkaCluster.class).inNamespace(NAMESPACE).withName("main").get();
  }

  Input input() {
    return new Input(
        cluster(),
        List.of(
            pool("nodes", 0, Pool.Role.CONTROLLER, Pool.Role.BROKER),
            pool("extra", 3, Pool.Role.BROKER)),
        api.client().pods().inNamespace(NAMESPACE).list().getItems(),
        false,
        null);
  }

  void render(Result result) {
    if (!budgetFrozen) {
      writeBudget(result.maxUnavailable());
    }
    replicas.replaceAll((pool, before) -> result.replicas().getOrDefault(pool, 0));
    settle();
  }

  /** Stops and starts nodes until they match the pods that should exist. */
  void settle() {
    for (int id = 0; id < 4; id++) {
      String name = id < 3 ? "main-nodes-" + id : "main-extra-0";
      var pod = api.client().pods().inNamespace(NAMESPACE).withName(name);
      boolean counted = id < 3 ? id < replicas.get("nodes") : replicas.get("extra") > 0;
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
        api.client().resource(pod(name, runs)).create();
        running.put(id, runs);
      }
    }
  }

  void leaveBudgetOpen() {
    writeBudget(1);
    budgetFrozen = true;
  }

  private void writeBudget(int maxUnavailable) {
    api.client()
        .resource(
            new ClusterResourceBuilder(cluster(), TestOperator.SETTINGS)
                .disruptionBudget(maxUnavailable))
        .createOr(NonDeletingOperation::update);
  }

  private PoolState pool(String name, int firstId, Pool.Role... roles) {
    StatefulSet set =
        new StatefulSetBuilder()
            .withNewMetadata()
            .withGeneration(1L)
            .endMetadata()
            .withNewSpec()
            .withReplicas(replicas.get(name))
            .endSpec()
            .withNewStatus()
            .withObservedGeneration(1L)
            .withUpdateRevision("one")
            .endStatus()
            .build();
    return new PoolState(name, List.of(roles), firstId, wanted.get(name), set, true);
  }

  private static Pod pod(String name, boolean ready) {
    return new PodBuilder()
        .withNewMetadata()
        .withNamespace(NAMESPACE)
        .withName(name)
        .withLabels(Labels.ofCluster("main"))
        .addToLabels("controller-revision-hash", "one")
        .endMetadata()
        .withNewStatus()
        .addNewCondition()
        .withType("Ready")
        .withStatus(ready ? "True" : "False")
        .endCondition()
        .endStatus()
        .build();
  }
}
