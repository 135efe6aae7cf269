package dev.castellan.operator.cluster;

import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.operator.cluster.access.ClusterAccess;
import dev.castellan.operator.cluster.live.LauncherClient;
import dev.castellan.operator.cluster.operations.ClusterOperationRunner;
import dev.castellan.operator.cluster.pools.VolumeCheckCache;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.ClientReader;
import dev.castellan.operator.kubernetes.Kube;
import io.javaoperatorsdk.operator.Operator;

/** The KafkaCluster feature. */
public final class ClusterFeature {
  private ClusterFeature() {}

  public static AutoCloseable register(
      Operator operator,
      Kube kube,
      KafkaConnections kafka,
      ClusterAccess access,
      ClusterOperationRunner operations) {
    return register(
        operator,
        new ClusterDependencies(
            kube,
            kafka,
            access,
            operations,
            LauncherClient.overHttp(ClusterNames.HEALTH_PORT),
            new VolumeCheckCache(),
            new ClientReader(kube, kafka)));
  }

  static AutoCloseable register(Operator operator, ClusterDependencies dependencies) {
    ClusterReconciler reconciler = new ClusterReconciler(dependencies);
    dependencies.kube().clusters().onChange(reconciler::forgetIfGone);
    dependencies.kube().register(operator, reconciler);
    return () -> {};
  }
}
