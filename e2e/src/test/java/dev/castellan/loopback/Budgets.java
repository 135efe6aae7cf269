package dev.castellan.loopback;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudgetBuilder;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudgetStatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Counts what each PodDisruptionBudget allows. The API server itself refuses the evictions. */
final class Budgets {
  private final KubernetesClient client;
  private final Cache cache;

  Budgets(KubernetesClient client, Cache cache) {
    this.client = client;
    this.cache = cache;
  }

  void run() {
    cache.each(PodDisruptionBudget.class, this::count);
  }

  private void count(PodDisruptionBudget budget) {
    List<Pod> pods = cache.pods(budget, budget.getSpec().getSelector().getMatchLabels());
    int expected =
        cache.all(StatefulSet.class).stream()
            .filter(set -> pods.stream().anyMatch(pod -> pod.hasOwnerReferenceFor(set)))
            .mapToInt(set -> set.getSpec().getReplicas())
            .sum();
    // An evicted pod counts as down from the eviction, before its deletion shows here.
    Map<String, String> evicted = new HashMap<>(budget.getStatus().getDisruptedPods());
    evicted
        .entrySet()
        .removeIf(entry -> pods.stream().noneMatch(pod -> awaitsDeletion(pod, entry)));
    int healthy =
        Workloads.ready(
            pods.stream()
                .filter(pod -> !evicted.containsKey(pod.getMetadata().getName()))
                .toList());
    int desired = Math.max(0, expected - budget.getSpec().getMaxUnavailable().getIntVal());
    var status =
        new PodDisruptionBudgetStatusBuilder()
            .withObservedGeneration(budget.getMetadata().getGeneration())
            .withExpectedPods(expected)
            .withCurrentHealthy(healthy)
            .withDesiredHealthy(desired)
            .withDisruptionsAllowed(Math.max(0, healthy - desired))
            .withDisruptedPods(evicted)
            .build();
    if (!status.equals(budget.getStatus())) {
      client
          .resource(new PodDisruptionBudgetBuilder(budget).withStatus(status).build())
          .updateStatus();
    }
  }

  private static boolean awaitsDeletion(Pod pod, Map.Entry<String, String> eviction) {
    return pod.getMetadata().getName().equals(eviction.getKey())
        && !pod.isMarkedForDeletion()
        && pod.getMetadata().getCreationTimestamp().compareTo(eviction.getValue()) < 0;
  }
}
