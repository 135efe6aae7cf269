package dev.castellan.operator.testing;

import dev.castellan.operator.kafka.client.ClusterEndpoints;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.client.SecretKafkaConnections;
import dev.castellan.operator.kafka.reassignment.ReassignmentControllers;
import dev.castellan.operator.kafka.reassignment.ReplicaMover;
import dev.castellan.operator.kubernetes.Kube;
import dev.castellan.operator.kubernetes.PodFinder;
import dev.castellan.operator.query.QueryReconciler;
import io.javaoperatorsdk.operator.Operator;

/** Builds the operator's shared parts as Controllers does. */
public final class TestWiring {
  private TestWiring() {}

  public static SecretKafkaConnections connections(Kube kube) {
    return connections(kube, ClusterEndpoints.IN_CLUSTER);
  }

  public static SecretKafkaConnections connections(Kube kube, ClusterEndpoints endpoints) {
    return new SecretKafkaConnections(
        kube.client(), kube.clock(), kube.meters(), kube.leadership(), kube.clusters(), endpoints);
  }

  public static ReassignmentControllers reassignments(Kube kube, KafkaConnections kafka) {
    return new ReassignmentControllers(kube.clock(), kube.leadership(), kafka);
  }

  public static QueryReconciler registerQueries(
      Operator operator, Kube kube, KafkaConnections kafka, ReplicaMover reassignments) {
    QueryReconciler queries =
        new QueryReconciler(
            kube.client(),
            kube.settings(),
            kube.clock(),
            kube.status(),
            kube.clusters(),
            kube.topics(),
            kube.namespaces(),
            new PodFinder(kube),
            kafka,
            reassignments);
    kube.register(operator, queries);
    return queries;
  }
}
