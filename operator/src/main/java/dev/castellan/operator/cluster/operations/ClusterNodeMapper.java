package dev.castellan.operator.cluster.operations;

import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.operations.ObservedNode;
import dev.castellan.core.workload.DeferredRestarts;
import dev.castellan.core.workload.PodDiagnosis;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Pool;
import dev.castellan.operator.workload.DeferredRestartAnnotator;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a cluster's StatefulSets and pods into the planners' nodes.
 *
 * @param wanted the replicas to reach, by pool; 0 for one that left the spec and still has nodes
 * @param statefulSets by name. A pod is outdated when its revision is not their update revision,
 *     unless it waits for the maintenance window.
 * @param templatesApplied whether they have the pod templates that the spec asks for; if not, no
 *     pod is restarted
 */
public record ClusterNodeMapper(
    ClusterNames names,
    PersistedClusterState persisted,
    Map<String, Integer> wanted,
    Map<String, StatefulSet> statefulSets,
    boolean templatesApplied,
    Map<String, Pod> pods,
    DeferredRestarts deferred) {
  /** The pods as the API server has them now. */
  static List<Pod> list(KubernetesClient client, KafkaCluster cluster) {
    return client
        .pods()
        .inNamespace(cluster.getMetadata().getNamespace())
        .withLabel(Labels.CLUSTER, cluster.getMetadata().getName())
        .withLabel(Labels.MANAGED_BY, Labels.CASTELLAN)
        .list()
        .getItems();
  }

  /** Whether every StatefulSet has worked out the revision that the spec asks for. */
  boolean revisionsKnown() {
    return wanted.keySet().stream().allMatch(pool -> wanted(pool) == 0 || revision(pool) != null);
  }

  List<ObservedNode> nodes() {
    List<ObservedNode> nodes = new ArrayList<>();
    boolean known = revisionsKnown();
    for (String pool : wanted.keySet()) {
      var identity = Objects.requireNonNull(persisted.pools().get(pool));
      int counted = replicas(pool);
      Set<Integer> ordinals = new TreeSet<>(ordinals(pool));
      IntStream.range(0, counted).forEach(ordinals::add);
      for (int ordinal : ordinals) {
        String name = names.pod(pool, ordinal);
        Pod pod = pods.get(name);
        boolean outdated =
            known
                && pod != null
                && (isAskedToRestart(pod)
                    || (revision(pool) != null && lacksTemplate(pool, pod) && !waits(pool, pod)));
        nodes.add(
            new ObservedNode(
                identity.firstNodeId() + ordinal,
                pool,
                ordinal,
                name,
                identity.roles().contains(Pool.Role.CONTROLLER),
                identity.roles().contains(Pool.Role.BROKER),
                ordinal < wanted(pool),
                ordinal < counted,
                state(pod),
                outdated));
      }
    }
    return nodes;
  }

  /** The pods whose restart waits for the maintenance window. */
  public List<String> waitingForWindow() {
    return nodes().stream()
        .filter(
            node -> {
              Pod pod = pods.get(node.pod());
              return node.wanted()
                  && pod != null
                  && !isAskedToRestart(pod)
                  && waits(node.pool(), pod);
            })
        .map(ObservedNode::pod)
        .toList();
  }

  /** A pool's replicas with no step taken: growing needs no decision, shrinking does. */
  int replicas(String pool) {
    StatefulSet set = statefulSets.get(names.statefulSet(pool));
    int current =
        set != null
            ? set.getSpec().getReplicas()
            : ordinals(pool).stream().mapToInt(ordinal -> ordinal + 1).max().orElse(0);
    return Math.max(current, wanted(pool));
  }

  /** Whether every pod would be made again. It would not while a resize has orphaned it. */
  boolean podsAreOwned() {
    return wanted.keySet().stream()
        .allMatch(
            pool -> {
              StatefulSet set = statefulSets.get(names.statefulSet(pool));
              return (set != null && !set.isMarkedForDeletion()) || isEmpty(pool);
            });
  }

  /** The pods that exist, and those that are about to. */
  public int podCount() {
    return pods.size()
        + (int) nodes().stream().filter(node -> !pods.containsKey(node.pod())).count();
  }

  /** Whether a pool is down to no replicas and no pods. */
  boolean isEmpty(String pool) {
    return replicas(pool) == 0 && ordinals(pool).isEmpty();
  }

  /** Changes whenever a pod comes, goes, crashes or changes its state. */
  static Set<String> fingerprint(Collection<Pod> pods) {
    return pods.stream().map(pod -> process(pod) + " " + state(pod)).collect(Collectors.toSet());
  }

  /** Changes whenever Kafka starts or stops in a pod, but not when it turns ready. */
  static Set<String> running(Collection<Pod> pods) {
    return pods.stream()
        .filter(
            pod ->
                state(pod) == ObservedNode.State.READY || state(pod) == ObservedNode.State.STARTING)
        .map(ClusterNodeMapper::process)
        .collect(Collectors.toSet());
  }

  private static String process(Pod pod) {
    return pod.getMetadata().getUid()
        + " "
        + kafka(pod).map(ContainerStatus::getRestartCount).orElse(0);
  }

  private static boolean isAskedToRestart(Pod pod) {
    return Annotations.get(pod, OperationAnnotations.RESTART_DUE) != null;
  }

  private boolean lacksTemplate(String pool, Pod pod) {
    StatefulSet set = statefulSets.get(names.statefulSet(pool));
    return set != null && !DeferredRestartAnnotator.hasLatestRevision(pod, set);
  }

  private boolean waits(String pool, Pod pod) {
    StatefulSet set = statefulSets.get(names.statefulSet(pool));
    return set != null && lacksTemplate(pool, pod) && deferred.holds(pod, set);
  }

  private int wanted(String pool) {
    return wanted.getOrDefault(pool, 0);
  }

  private List<Integer> ordinals(String pool) {
    String prefix = names.statefulSet(pool) + "-";
    return pods.keySet().stream()
        .filter(
            name -> name.startsWith(prefix) && name.substring(prefix.length()).matches("\\d{1,9}"))
        .map(name -> Integer.valueOf(name.substring(prefix.length())))
        .toList();
  }

  private @Nullable String revision(String pool) {
    StatefulSet set = statefulSets.get(names.statefulSet(pool));
    return set != null
            && templatesApplied
            && set.getStatus() != null
            && Objects.equals(
                set.getStatus().getObservedGeneration(), set.getMetadata().getGeneration())
        ? set.getStatus().getUpdateRevision()
        : null;
  }

  private static ObservedNode.State state(@Nullable Pod pod) {
    if (pod == null) {
      return ObservedNode.State.ABSENT;
    }
    if (pod.isMarkedForDeletion()) {
      return ObservedNode.State.TERMINATING;
    }
    if (new PodDiagnosis(pod).ready()) {
      return ObservedNode.State.READY;
    }
    return kafka(pod).map(ContainerStatus::getState).map(ContainerState::getRunning).isPresent()
        ? ObservedNode.State.STARTING
        : ObservedNode.State.STUCK;
  }

  private static Optional<ContainerStatus> kafka(Pod pod) {
    return new PodDiagnosis(pod)
        .containers().stream()
            .filter(container -> ClusterNames.CONTAINER.equals(container.getName()))
            .findFirst();
  }
}
