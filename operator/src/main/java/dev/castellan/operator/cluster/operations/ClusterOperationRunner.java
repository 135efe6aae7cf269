package dev.castellan.operator.cluster.operations;

import dev.castellan.core.cluster.ReplicationDefaults;
import dev.castellan.core.cluster.ReplicationSettings;
import dev.castellan.core.operations.HighAvailability;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Pool;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes a cluster's next safe step. The cluster feature calls it once per reconcile. */
public interface ClusterOperationRunner {
  /**
   * One pool of the spec, or one that left the spec and still has a StatefulSet.
   *
   * @param wantedReplicas the spec's count; 0 for a pool that left it
   * @param statefulSet as it is now; null if there is none. A pod is rolled when its revision is
   *     not the StatefulSet's update revision.
   * @param templateCurrent whether that StatefulSet already has the pod template that the spec asks
   *     for; no pod is restarted until all have
   */
  record PoolState(
      String name,
      List<Pool.Role> roles,
      int firstNodeId,
      int wantedReplicas,
      @Nullable StatefulSet statefulSet,
      boolean templateCurrent) {}

  /**
   * A cluster as Kubernetes shows it.
   *
   * @param founding whether a node still holds the right to found the quorum; no voter is added
   *     until that is revoked
   * @param replication null while the spec is paused or refused
   */
  record Input(
      KafkaCluster cluster,
      List<PoolState> pools,
      List<Pod> pods,
      boolean founding,
      @Nullable ReplicationSettings replication) {}

  /** The step that is running, or what it waits for, as the Ready condition should say it. */
  record Activity(Reason reason, String message) {}

  /**
   * What to render and report.
   *
   * @param replicas by pool. A pool that left the spec is absent once its StatefulSet can go.
   * @param maxUnavailable for the PodDisruptionBudget
   * @param voters empty when the quorum does not answer
   * @param activeController null when the quorum does not answer
   * @param activity null when nothing is left to do
   * @param recheckAfter the longest time until the next call
   * @param offlinePartitions a sentence that names them; null when there are none
   * @param defaults those to record and apply; null when they stay
   */
  record Result(
      Map<String, Integer> replicas,
      int maxUnavailable,
      Set<Integer> voters,
      @Nullable Integer activeController,
      @Nullable Activity activity,
      Duration recheckAfter,
      HighAvailability availability,
      @Nullable String offlinePartitions,
      @Nullable ReplicationDefaults defaults) {}

  /**
   * Observes Kafka and takes at most one step. A Kafka that does not answer is a result, not an
   * exception. Honours the restart, rebalance and paused annotations, and records its own Events.
   */
  Result advance(Input input);

  /** Drops what is remembered of a deleted cluster. */
  void forget(KafkaCluster cluster);
}
