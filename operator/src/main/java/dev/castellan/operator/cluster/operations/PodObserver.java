package dev.castellan.operator.cluster.operations;

import dev.castellan.core.operations.ObservedNode;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.Pool;
import dev.castellan.operator.cluster.operations.ClusterOperationRunner.Input;
import dev.castellan.operator.cluster.operations.ClusterOperationRunner.PoolState;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a cluster's StatefulSets and pods into the planners' nodes. */
final class PodObserver {
  private static final String REVISION = "controller-revision-hash";

  private final Input input;
  private final Map<String, Pod> pods = new HashMap<>();

  PodObserver(Input input) {
    this.input = input;
    input.pods().forEach(pod -> pods.put(pod.getMetadata().getName(), pod));
  }

  /** Whether every StatefulSet has worked out the revision that the spec asks for. */
  boolean revisionsKnown() {
    return input.pools().stream()
        .allMatch(pool -> pool.wantedReplicas() == 0 || revision(pool) != null);
  }

  List<ObservedNode> nodes() {
    List<ObservedNode> nodes = new ArrayList<>();
    boolean known = revisionsKnown();
    for (PoolState pool : input.pools()) {
      int counted = replicas(pool);
      String revision = revision(pool);
      Set<Integer> ordinals = new TreeSet<>(ordinals(pool));
      IntStream.range(0, counted).forEach(ordinals::add);
      for (int ordinal : ordinals) {
        String name = names().pod(pool.name(), ordinal);
        Pod pod = pods.get(name);
        boolean outdated =
            known
                && pod != null
                && (Annotations.get(pod, OperationAnnotations.RESTART_DUE) != null
                    || (revision != null
                        && !revision.equals(pod.getMetadata().getLabels().get(REVISION))));
        nodes.add(
            new ObservedNode(
                pool.firstNodeId() + ordinal,
                pool.name(),
                ordinal,
                name,
                pool.roles().contains(Pool.Role.CONTROLLER),
                pool.roles().contains(Pool.Role.BROKER),
                ordinal < pool.wantedReplicas(),
                ordinal < counted,
                state(pod),
                outdated));
      }
    }
    return nodes;
  }

  /** The replicas of each pool with no step taken: growing needs no decision, shrinking does. */
  Map<String, Integer> replicas() {
    Map<String, Integer> replicas = new HashMap<>();
    input.pools().forEach(pool -> replicas.put(pool.name(), replicas(pool)));
    return replicas;
  }

  /** Whether a pool is down to no replicas and no pods. */
  boolean isEmpty(PoolState pool) {
    return replicas(pool) == 0 && ordinals(pool).isEmpty();
  }

  /** Changes whenever a pod comes, goes, crashes or changes its state. */
  static Set<String> fingerprint(List<Pod> pods) {
    return pods.stream().map(pod -> process(pod) + " " + state(pod)).collect(Collectors.toSet());
  }

  /** Changes whenever Kafka starts or stops in a pod, but not when it turns ready. */
  static Set<String> running(List<Pod> pods) {
    return pods.stream()
        .filter(
            pod ->
                state(pod) == ObservedNode.State.READY || state(pod) == ObservedNode.State.STARTING)
        .map(PodObserver::process)
        .collect(Collectors.toSet());
  }

  private static String process(Pod pod) {
    return pod.getMetadata().getUid()
        + " "
        + kafka(pod).map(ContainerStatus::getRestartCount).orElse(0);
  }

  private int replicas(PoolState pool) {
    StatefulSet set = pool.statefulSet();
    int current =
        set != null
            ? set.getSpec().getReplicas()
            : ordinals(pool).stream().mapToInt(ordinal -> ordinal + 1).max().orElse(0);
    return Math.max(current, pool.wantedReplicas());
  }

  private List<Integer> ordinals(PoolState pool) {
    String prefix = names().statefulSet(pool.name()) + "-";
    return pods.keySet().stream()
        .filter(
            name -> name.startsWith(prefix) && name.substring(prefix.length()).matches("\\d{1,9}"))
        .map(name -> Integer.valueOf(name.substring(prefix.length())))
        .toList();
  }

  private ClusterNames names() {
    return ClusterNames.of(input.cluster());
  }

  private static @Nullable String revision(PoolState pool) {
    StatefulSet set = pool.statefulSet();
    return set != null
            && pool.templateCurrent()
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
    if (Readiness.isPodReady(pod)) {
      return ObservedNode.State.READY;
    }
    return kafka(pod).map(ContainerStatus::getState).map(ContainerState::getRunning).isPresent()
        ? ObservedNode.State.STARTING
        : ObservedNode.State.STUCK;
  }

  private static Optional<ContainerStatus> kafka(Pod pod) {
    return Stream.ofNullable(pod.getStatus())
        .flatMap(status -> status.getContainerStatuses().stream())
        .filter(container -> ClusterNames.CONTAINER.equals(container.getName()))
        .findFirst();
  }
}
