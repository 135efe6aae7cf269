package dev.castellan.core.cluster;

import dev.castellan.core.launch.NodeReport;
import dev.castellan.core.launch.NodeReport.Phase;
import dev.castellan.core.launch.PodLayout;
import dev.castellan.core.text.NameList;
import dev.castellan.core.workload.KubernetesNode;
import dev.castellan.core.workload.PodDiagnosis;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.ClusterNames;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** Says why nodes do not serve, in words for someone on call. */
public final class NodeDiagnosis {
  /** Early enough to grow a volume, or to lower retention, in working hours. */
  private static final int PRESSURE_PERCENT = 80;

  private static final int MAX_NAMED = 5;

  private NodeDiagnosis() {}

  /** Whether the cluster has run before, and now no controller has its metadata. */
  public static boolean dataLost(PersistedClusterState persisted, List<NodeState> nodes) {
    List<NodeState> controllers =
        nodes.stream().filter(state -> state.node().controller()).toList();
    return persisted.founder() == null
        && !controllers.isEmpty()
        && controllers.stream().allMatch(state -> state.isIn(Phase.EMPTY_VOLUME));
  }

  /** The gravest fault that waiting is unlikely to cure. */
  public static Optional<ReadyCondition> fault(
      PersistedClusterState persisted, List<NodeState> nodes) {
    if (dataLost(persisted, nodes)) {
      return Optional.of(
          new ReadyCondition(
              Reason.DATA_LOST,
              ("Data was lost: cluster %s has run before, but the volume of every controller is empty. Restore the volumes and delete the pods, "
                      + "or start an empty cluster with the annotation %s: %s.")
                  .formatted(
                      persisted.clusterId(), Annotations.ACKNOWLEDGE_LOSS, persisted.clusterId())));
    }
    return nodes.stream()
        .filter(state -> !state.ready())
        .flatMap(state -> fault(state).stream())
        .min(Comparator.comparing(outcome -> outcome.reason().kind() != Reason.Kind.STALLED));
  }

  /**
   * A deleted claim stays only for as long as its pod, so a restart would bring that node back
   * empty.
   */
  public static Optional<ReadyCondition> deletedClaims(List<NodeState> nodes) {
    List<String> claims =
        nodes.stream()
            .filter(NodeState::holdsDeletedClaim)
            .map(state -> ClusterNames.claim(state.node().pod()))
            .toList();
    return claims.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new ReadyCondition(
                Reason.CLAIM_DELETED,
                "These claims are being deleted, so their nodes would restart on empty volumes: %s. Until that is settled no pod is restarted or evicted, and the spec is not applied. To keep the volumes, check that their reclaim policy is Retain; then delete the KafkaCluster and apply it again, which stops Kafka and binds them to new claims. To replace one, delete its pod: records with no other replica are then lost to the cluster."
                    .formatted(NameList.some(claims))));
  }

  /**
   * The Kubernetes Nodes that keep pods from serving. Such a pod keeps its last status, and once
   * deleted it stays until Kubernetes knows that it has stopped.
   *
   * @param hosts by pod name
   */
  public static Optional<ReadyCondition> unavailableHosts(
      List<NodeState> nodes, Map<String, KubernetesNode> hosts) {
    Map<String, List<String>> notReady = new TreeMap<>();
    Map<String, List<String>> deleted = new TreeMap<>();
    for (NodeState state : nodes) {
      KubernetesNode host = hosts.get(state.node().pod());
      if (!state.ready() && host != null && host.state() != KubernetesNode.State.READY) {
        (host.state() == KubernetesNode.State.DELETED ? deleted : notReady)
            .computeIfAbsent(host.name(), any -> new ArrayList<>())
            .add(state.node().pod());
      }
    }
    List<String> sentences = new ArrayList<>();
    if (!notReady.isEmpty()) {
      sentences.add(
          "%s. Bring the Node back. If it is switched off for good, run `kubectl delete node %s`, and its pods start on a Node that can reach their volumes. With spec.rack, pods wait for a lost zone until all of its Nodes are deleted."
              .formatted(describe(notReady, "is NotReady"), notReady.keySet().iterator().next()));
    }
    if (!deleted.isEmpty()) {
      sentences.add(
          "%s. Kubernetes replaces its pods in about a minute; see that another Node can reach their volumes."
              .formatted(describe(deleted, "was deleted")));
    }
    return sentences.isEmpty()
        ? Optional.empty()
        : Optional.of(new ReadyCondition(Reason.HOST_UNAVAILABLE, String.join(" ", sentences)));
  }

  private static String describe(Map<String, List<String>> podsByHost, String state) {
    return some(
        podsByHost.entrySet().stream()
            .map(
                host ->
                    "Kubernetes Node %s %s, and holds %s"
                        .formatted(host.getKey(), state, NameList.some(host.getValue())))
            .toList());
  }

  /** The nodes that do not serve yet, each with how far it has come. */
  public static Optional<ReadyCondition> waiting(List<NodeState> nodes) {
    List<String> waits =
        nodes.stream()
            .filter(state -> !state.ready())
            .map(state -> state.node().pod() + " " + progress(state))
            .toList();
    return waits.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new ReadyCondition(
                Reason.WAITING_FOR_NODES,
                "%d of %d nodes are ready: %s."
                    .formatted(nodes.size() - waits.size(), nodes.size(), some(waits))));
  }

  /**
   * A warning while any volume is nearly full. It holds no figure that would change with every
   * write.
   */
  public static Optional<String> diskPressure(List<NodeState> nodes) {
    List<NodeState> filling =
        nodes.stream()
            .filter(
                state -> state.report() != null && state.report().usage() * 100 >= PRESSURE_PERCENT)
            .toList();
    return filling.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "Over %d%% of the volume is used on %s. Raise spec.pools[%s].storage.size, or lower the retention of large topics; a node stops when its volume is full."
                .formatted(
                    PRESSURE_PERCENT,
                    some(filling.stream().map(state -> state.node().pod()).toList()),
                    filling.get(0).node().pool()));
  }

  private static Optional<ReadyCondition> fault(NodeState state) {
    String pod = state.node().pod();
    if (state.isIn(Phase.DISK_FULL)) {
      return Optional.of(
          new ReadyCondition(
              Reason.DISK_FULL,
              "The volume of %s is full. Raise spec.pools[%s].storage.size; the node starts as soon as there is room.%s"
                  .formatted(
                      pod,
                      state.node().pool(),
                      resizeNeedsRestart(state)
                          ? " This volume grows only when it is mounted again: delete the pod."
                          : "")));
    }
    if (state.pod() == null) {
      return Optional.empty();
    }
    PodDiagnosis diagnosis = new PodDiagnosis(state.pod());
    PersistentVolumeClaim claim = state.claim();
    // A claim that waits for its first consumer is unbound because the pod has no node, not the
    // other way round.
    if (claim != null
        && (claim.getStatus() == null || !"Bound".equals(claim.getStatus().getPhase()))
        && diagnosis
            .unschedulable()
            .map(why -> why.toLowerCase(Locale.ROOT).matches(".*(volume|storage).*"))
            .orElse(diagnosis.containers().isEmpty())) {
      return Optional.of(
          new ReadyCondition(
              Reason.CLAIM_UNBOUND,
              "The claim %s (storage class %s) has no volume yet. If that lasts, check spec.pools[%s].storage and `kubectl describe pvc %s`."
                  .formatted(
                      claim.getMetadata().getName(),
                      Objects.requireNonNullElse(claim.getSpec().getStorageClassName(), "not set"),
                      state.node().pool(),
                      claim.getMetadata().getName())));
    }
    return diagnosis.fault(
        "spec.pools[" + state.node().pool() + "]",
        state.isIn(Phase.RUNNING) || state.isIn(Phase.STOPPING) || state.isIn(Phase.EMPTY_VOLUME),
        (container, end) -> volumeRefused(pod, container, end));
  }

  private static Optional<ReadyCondition> volumeRefused(
      String pod, String container, ContainerStateTerminated end) {
    return end.getExitCode() == PodLayout.EXIT_VOLUME_REFUSED
            && container.equals(ClusterNames.CONTAINER)
        ? Optional.of(
            new ReadyCondition(
                Reason.VOLUME_REFUSED,
                "Pod %s leaves its volume untouched. %s Give it its own volume back. To start this node empty instead, check that the volume's reclaim policy is Retain, which keeps the data on it; then delete the claim %s and the pod."
                    .formatted(pod, PodDiagnosis.quote(end.getMessage()), ClusterNames.claim(pod))))
        : Optional.empty();
  }

  private static String progress(NodeState state) {
    if (state.pod() == null) {
      return "has no pod";
    }
    if (state.pod().isMarkedForDeletion()) {
      return "is stopping";
    }
    NodeReport report = state.report();
    if (report == null) {
      return "is starting";
    }
    return switch (report.phase()) {
      case WAITING_FOR_SETTINGS -> "waits for its settings";
      case WAITING_FOR_RACK -> "waits for its rack";
      case DISK_FULL -> "has a full volume";
      case EMPTY_VOLUME -> "has an empty volume and waits for a controller";
      case JOINING -> "is joining with an empty volume";
      case STARTING -> "is starting";
      case RUNNING -> "waits for the quorum";
      case STOPPING -> "is stopping";
    };
  }

  private static boolean resizeNeedsRestart(NodeState state) {
    return Optional.ofNullable(state.claim()).map(PersistentVolumeClaim::getStatus).stream()
        .flatMap(status -> status.getConditions().stream())
        .anyMatch(condition -> "FileSystemResizePending".equals(condition.getType()));
  }

  private static String some(List<String> items) {
    String named = String.join("; ", items.subList(0, Math.min(MAX_NAMED, items.size())));
    return items.size() > MAX_NAMED
        ? named + "; and " + (items.size() - MAX_NAMED) + " more"
        : named;
  }
}
