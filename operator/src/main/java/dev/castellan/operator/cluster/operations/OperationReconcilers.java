package dev.castellan.operator.cluster.operations;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.reassignment.ReplicaMover;
import dev.castellan.operator.kubernetes.Kube;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Operations on real clusters. Calls for one cluster must not overlap; those for several may. */
public final class OperationReconcilers implements ClusterOperationRunner {
  private final Kube kube;
  private final KafkaConnections kafka;
  private final ReplicaMover reassignments;
  private final Map<String, OperationReconciler> byUid = new ConcurrentHashMap<>();

  public OperationReconcilers(Kube kube, KafkaConnections kafka, ReplicaMover reassignments) {
    this.kube = kube;
    this.kafka = kafka;
    this.reassignments = reassignments;
  }

  @Override
  public Result advance(Input input) {
    return byUid
        .computeIfAbsent(
            input.cluster().getMetadata().getUid(),
            uid -> new OperationReconciler(kube, kafka, reassignments))
        .advance(input);
  }

  @Override
  public void forget(KafkaCluster cluster) {
    byUid.remove(cluster.getMetadata().getUid());
  }
}
