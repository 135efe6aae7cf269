package dev.castellan.operator.cluster.operations;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.connect.KafkaConnections;
import dev.castellan.operator.kafka.reassign.Reassignments;
import dev.castellan.operator.kube.Kube;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Operations on real clusters. Calls for one cluster must not overlap; those for several may. */
public final class StepwiseOperations implements Operations {
  private final Kube kube;
  private final KafkaConnections kafka;
  private final Reassignments reassignments;
  private final Map<String, ClusterSteps> byUid = new ConcurrentHashMap<>();

  public StepwiseOperations(Kube kube, KafkaConnections kafka, Reassignments reassignments) {
    this.kube = kube;
    this.kafka = kafka;
    this.reassignments = reassignments;
  }

  @Override
  public Result advance(Input input) {
    return byUid
        .computeIfAbsent(
            input.cluster().getMetadata().getUid(),
            uid -> new ClusterSteps(kube, kafka, reassignments))
        .advance(input);
  }

  @Override
  public void forget(KafkaCluster cluster) {
    byUid.remove(cluster.getMetadata().getUid());
  }
}
