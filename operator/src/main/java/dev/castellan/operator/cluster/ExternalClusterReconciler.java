package dev.castellan.operator.cluster;

import dev.castellan.core.cluster.ReadyCondition;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.crds.cluster.KafkaClusterStatus.Node;
import dev.castellan.crds.cluster.Pool;
import dev.castellan.operator.cluster.live.KafkaClusterInfo;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.NoTopicIdsException;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** One look at a Kafka that someone else runs. Nothing is made or changed for it. */
record ExternalClusterReconciler(
    KafkaConnections kafka, KafkaCluster cluster, ClusterStatusBuilder status) {
  private static final Duration WHILE_UP = Duration.ofSeconds(15);
  private static final Duration WHILE_DOWN = Duration.ofSeconds(5);

  /** Returns the time until the next pass. */
  Duration run() {
    List<String> ignored = ownClustersOnly(cluster.spec());
    if (!ignored.isEmpty()) {
      status.outcome(
          new ReadyCondition(
              Reason.INVALID_SPEC,
              "With spec.external the operator runs no nodes, so it cannot apply "
                  + String.join(", ", ignored)
                  + ". Remove that from the spec."));
      return WHILE_UP;
    }
    try {
      Admin admin = kafka.admin(cluster);
      KafkaClusterInfo view = KafkaClusterInfo.read(admin);
      status.identity(view.clusterId(), view.metadataVersion());
      status.nodes(
          view.brokers().keySet().stream().map(id -> broker(id, view.rack(id), true)).toList(),
          view.activeController(admin).orElse(null));
      status.outcome(outcome(admin));
      return WHILE_UP;
    } catch (ClusterUnavailableException unavailable) {
      status.nodes(
          status.lastNodes().stream().map(node -> broker(node.id(), node.rack(), false)).toList(),
          null);
      status.outcome(
          new ReadyCondition(
              Reason.CLUSTER_UNAVAILABLE,
              unavailable.getMessage()
                  + " Check spec.external, and that the operator's pod can reach the brokers."));
      return WHILE_DOWN;
    }
  }

  private ReadyCondition outcome(Admin admin) {
    try {
      new TopicReader(admin).requireTopicIds();
    } catch (NoTopicIdsException unsupported) {
      return new ReadyCondition(Reason.NOT_SUPPORTED, KafkaResult.explain(unsupported));
    } catch (KafkaException failure) {
      // Kafka words one failure in many ways, and each would rewrite the status.
      throw new ClusterUnavailableException("Kafka does not list its topics.", failure);
    }
    List<String> problems = DeletionRules.of(cluster.spec()).problems();
    return problems.isEmpty()
        ? new ReadyCondition(Reason.IN_SYNC, "The external cluster answers.")
        : new ReadyCondition(Reason.INVALID_SPEC, String.join(" ", problems));
  }

  private static Node broker(int id, @Nullable String rack, boolean ready) {
    return new Node(id, null, List.of(Pool.Role.BROKER), rack, ready, false);
  }

  private static List<String> ownClustersOnly(KafkaClusterSpec spec) {
    Map<String, Boolean> given = new TreeMap<>();
    given.put("spec.version", spec.version() != null);
    given.put("spec.metadataVersion", spec.metadataVersion() != null);
    given.put("spec.image", spec.image() != null);
    given.put("spec.config", spec.config() != null && !spec.config().isEmpty());
    given.put("spec.configFrom", spec.configFrom() != null && !spec.configFrom().isEmpty());
    given.put("spec.logging", spec.logging() != null && !spec.logging().isEmpty());
    given.put("spec.rack", spec.rack() != null);
    return given.entrySet().stream().filter(Map.Entry::getValue).map(Map.Entry::getKey).toList();
  }
}
