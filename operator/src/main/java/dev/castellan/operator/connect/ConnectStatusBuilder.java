package dev.castellan.operator.connect;

import dev.castellan.core.connect.ConnectPlan;
import dev.castellan.core.workload.PodDiagnosis;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Labels;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connect.KafkaConnectStatus;
import dev.castellan.crds.connect.KafkaConnectStatus.ConnectorPlugin;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kubernetes.StatusConditions;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Collects one reconcile's status. What the reconcile does not reach stays as it was. */
final class ConnectStatusBuilder {
  private final KafkaConnect connect;
  private final KafkaConnectStatus before;
  private @Nullable ClusterRef cluster;
  private @Nullable Integer replicas;
  private @Nullable Integer readyReplicas;
  private @Nullable String principal;
  private @Nullable String groupId;
  private @Nullable String sinkGroupPrefix;
  private @Nullable List<ConnectorPlugin> plugins;

  ConnectStatusBuilder(KafkaConnect connect, @Nullable KafkaConnectStatus latest) {
    this.connect = connect;
    before = Objects.requireNonNullElse(latest, KafkaConnectStatus.EMPTY);
    cluster = before.cluster();
    replicas = before.replicas();
    readyReplicas = before.readyReplicas();
    principal = before.principal();
    groupId = before.groupId();
    sinkGroupPrefix = before.sinkGroupPrefix();
    plugins = before.connectorPlugins();
  }

  KafkaConnectStatus before() {
    return before;
  }

  void bound(ConnectPlan plan) {
    cluster = plan.clusterRef();
    groupId = plan.groupId();
    sinkGroupPrefix = plan.sinkGroupPrefix();
  }

  void user(@Nullable KafkaUser user) {
    principal = user == null ? null : user.status().principal();
  }

  void pods(List<Pod> pods) {
    replicas = pods.size();
    readyReplicas = (int) pods.stream().filter(pod -> new PodDiagnosis(pod).ready()).count();
  }

  boolean allReady() {
    return Objects.equals(readyReplicas, connect.spec().workers());
  }

  void plugins(List<ConnectorPlugin> installed) {
    plugins = installed;
  }

  KafkaConnectStatus build(ReadyCondition outcome, Instant now) {
    long generation = Objects.requireNonNullElse(connect.getMetadata().getGeneration(), 0L);
    return new KafkaConnectStatus(
        StatusConditions.of(
            before.conditions(), outcome.reason(), outcome.message(), generation, now),
        generation,
        cluster,
        replicas,
        Labels.CONNECT + "=" + connect.getMetadata().getName(),
        readyReplicas,
        principal,
        groupId,
        sinkGroupPrefix,
        plugins);
  }
}
