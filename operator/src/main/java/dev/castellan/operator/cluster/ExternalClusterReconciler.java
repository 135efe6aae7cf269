package dev.castellan.operator.cluster;

import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.workload.MaintenanceSchedule;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.crds.cluster.KafkaClusterStatus.Node;
import dev.castellan.crds.cluster.KafkaClusterStatus.TopicCounts;
import dev.castellan.crds.cluster.Pool;
import dev.castellan.operator.cluster.live.KafkaClusterInfo;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.NoTopicIdsException;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Reports on a Kafka that someone else runs. Nothing is made or changed for it. */
record ExternalClusterReconciler(KafkaConnections kafka) {
  private static final Duration WHILE_UP = Duration.ofSeconds(15);
  private static final Duration WHILE_DOWN = Duration.ofSeconds(5);

  /** Returns the time until the next reconcile. */
  Duration reconcile(KafkaCluster cluster, ClusterStatusBuilder status) {
    List<String> ignored = ownClustersOnly(cluster.spec());
    if (!ignored.isEmpty()) {
      status.write(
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
          view.brokers().values().stream()
              .map(node -> broker(node.id(), node.rack(), true))
              .toList(),
          view.activeController(admin).orElse(null));
      status.write(outcome(admin, cluster, status.last().topics()));
      return WHILE_UP;
    } catch (ClusterUnavailableException unavailable) {
      List<Node> last = Objects.requireNonNullElse(status.last().nodes(), List.of());
      status.nodes(last.stream().map(node -> broker(node.id(), node.rack(), false)).toList(), null);
      status.write(
          new ReadyCondition(
              Reason.CLUSTER_UNAVAILABLE,
              unavailable.getMessage()
                  + " Check spec.external, and that the operator's pod can reach the brokers."));
      return WHILE_DOWN;
    }
  }

  private static ReadyCondition outcome(
      Admin admin, KafkaCluster cluster, @Nullable TopicCounts topics) {
    try {
      new TopicReader(admin).requireTopicIds();
    } catch (NoTopicIdsException unsupported) {
      return new ReadyCondition(Reason.NOT_SUPPORTED, KafkaResult.explain(unsupported));
    } catch (KafkaException failure) {
      // Kafka words one failure in many ways, and each would rewrite the status.
      throw new ClusterUnavailableException("Kafka does not list its topics.", failure);
    }
    List<String> problems = new ArrayList<>(DeletionRules.of(cluster.spec()).problems());
    MaintenanceSchedule.problem(cluster.spec()).ifPresent(problems::add);
    if (!problems.isEmpty()) {
      return new ReadyCondition(Reason.INVALID_SPEC, String.join(" ", problems));
    }
    // No partitions are read here, so the topic controller's count must tell.
    return topics != null && topics.offlinePartitions() > 0
        ? new ReadyCondition(
            Reason.PARTITIONS_OFFLINE,
            "Some partitions have no leader, and can be neither read nor written; status.topics counts them. Bring their brokers back.")
        : new ReadyCondition(Reason.IN_SYNC, "The external cluster answers.");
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
    given.put("spec.metricsAllowFrom", spec.metricsAllowFrom() != null);
    given.put("spec.rack", spec.rack() != null);
    return given.entrySet().stream().filter(Map.Entry::getValue).map(Map.Entry::getKey).toList();
  }
}
