package dev.castellan.operator.cluster;

import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.operator.cluster.access.ClusterAccess;
import dev.castellan.operator.cluster.kubernetes.VolumeChecks;
import dev.castellan.operator.cluster.live.Launchers;
import dev.castellan.operator.cluster.operations.Operations;
import dev.castellan.operator.kafka.connect.KafkaConnections;
import dev.castellan.operator.kube.Kube;
import io.javaoperatorsdk.operator.Operator;

/** The KafkaCluster feature. */
public final class Clusters {
  private Clusters() {}

  public static AutoCloseable register(
      Operator operator,
      Kube kube,
      KafkaConnections kafka,
      ClusterAccess access,
      Operations operations) {
    return register(
        operator,
        new Collaborators(
            kube,
            kafka,
            access,
            operations,
            Launchers.overHttp(ClusterNames.HEALTH_PORT),
            new VolumeChecks()));
  }

  static AutoCloseable register(Operator operator, Collaborators with) {
    ClusterReconciler reconciler = new ClusterReconciler(with);
    with.kube().clusters().onChange(reconciler::forgetIfGone);
    with.kube().register(operator, reconciler);
    return () -> {};
  }
}
