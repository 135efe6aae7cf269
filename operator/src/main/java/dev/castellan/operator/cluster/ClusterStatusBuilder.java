package dev.castellan.operator.cluster;

import dev.castellan.core.cluster.ReadyCondition;
import dev.castellan.core.operations.HighAvailability;
import dev.castellan.crds.Condition;
import dev.castellan.crds.PendingChange;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.crds.cluster.KafkaClusterStatus.ListenerAddress;
import dev.castellan.crds.cluster.KafkaClusterStatus.Node;
import dev.castellan.operator.kubernetes.Kube;
import dev.castellan.operator.kubernetes.StatusConditions;
import dev.castellan.operator.kubernetes.WritePriority;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Collects what one pass finds, and writes it as the cluster feature's part of the status. What a
 * pass could not find out stays as it was.
 */
final class ClusterStatusBuilder {
  private static final String DISK_PRESSURE = "DiskPressure";
  private static final String VOLUMES_UNPROTECTED = "VolumesUnprotected";
  private static final String HIGHLY_AVAILABLE = "HighlyAvailable";

  /**
   * Beside the Stalled reasons, those worth a warning. An unbound claim is not: every start has one
   * for a moment.
   */
  private static final Set<Reason> WARNED =
      Set.of(Reason.POD_UNSCHEDULABLE, Reason.IMAGE_UNAVAILABLE, Reason.NODE_FAILING);

  private final Kube kube;
  private final KafkaCluster cluster;
  private final KafkaClusterStatus before;
  private List<Condition> conditions;
  private @Nullable String clusterId;
  private @Nullable String version;
  private @Nullable String metadataVersion;
  private @Nullable Integer activeController;
  private @Nullable List<Node> nodes;
  private @Nullable List<ListenerAddress> listeners;
  private @Nullable PendingChange pendingChange;

  ClusterStatusBuilder(Kube kube, KafkaCluster cluster) {
    this.kube = kube;
    this.cluster = cluster;
    before = Objects.requireNonNullElse(kube.status().latest(cluster), KafkaClusterStatus.EMPTY);
    conditions = Objects.requireNonNullElse(before.conditions(), List.of());
    clusterId = before.clusterId();
    version = before.version();
    metadataVersion = before.metadataVersion();
    activeController = before.activeController();
    nodes = before.nodes();
    listeners = before.listeners();
  }

  /** The nodes as last reported. */
  List<Node> lastNodes() {
    return Objects.requireNonNullElse(before.nodes(), List.of());
  }

  void identity(String id, @Nullable String metadata) {
    clusterId = id;
    metadataVersion = metadata;
  }

  Optional<PendingChange> lastPendingChange() {
    return Optional.ofNullable(before.pendingChange());
  }

  void pending(PendingChange change) {
    pendingChange = change;
  }

  void version(String kafkaVersion) {
    version = kafkaVersion;
  }

  void nodes(List<Node> all, @Nullable Integer controller) {
    nodes = all;
    activeController = controller;
  }

  void listeners(List<ListenerAddress> addresses) {
    listeners = addresses;
  }

  void availability(HighAvailability availability) {
    conditions =
        StatusConditions.with(
            conditions,
            HIGHLY_AVAILABLE,
            availability.high(),
            availability.reason(),
            availability.message(),
            generation(),
            kube.clock().instant());
  }

  void diskPressure(Optional<String> warning) {
    if (warning.isPresent()
        && Condition.find(conditions, DISK_PRESSURE).filter(Condition::holds).isEmpty()) {
      kube.events().warning(cluster, DISK_PRESSURE, warning.get());
    }
    conditions =
        StatusConditions.with(
            conditions,
            DISK_PRESSURE,
            warning.isPresent(),
            warning.isPresent() ? "VolumeFilling" : "VolumesHaveRoom",
            warning.orElse("Every volume that reports has room."),
            generation(),
            kube.clock().instant());
  }

  /** The warning that the volumes may go with their claims. It is absent when all is well. */
  void volumesUnprotected(@Nullable String problem) {
    if (problem != null && Condition.find(conditions, VOLUMES_UNPROTECTED).isEmpty()) {
      kube.events().warning(cluster, VOLUMES_UNPROTECTED, problem);
    }
    conditions =
        problem == null
            ? StatusConditions.without(conditions, VOLUMES_UNPROTECTED)
            : StatusConditions.with(
                conditions,
                VOLUMES_UNPROTECTED,
                true,
                "ReclaimPolicyNotSet",
                problem,
                generation(),
                kube.clock().instant());
  }

  /** Writes the status, if anything in it changed. */
  void outcome(ReadyCondition found) {
    ReadyCondition outcome = withOfflinePartitions(found);
    Reason reason = outcome.reason();
    boolean news =
        Condition.find(before.conditions(), Condition.READY)
            .filter(ready -> ready.reason().equals(reason.text()))
            .isEmpty();
    if (news && (reason.kind() == Reason.Kind.STALLED || WARNED.contains(reason))) {
      kube.events().warning(cluster, reason.text(), outcome.message());
    }
    List<Condition> all =
        StatusConditions.of(
            conditions, reason, outcome.message(), generation(), kube.clock().instant());
    KafkaClusterStatus ours =
        new KafkaClusterStatus(
            all,
            generation(),
            clusterId,
            version,
            metadataVersion,
            activeController,
            nodes,
            listeners,
            null,
            null,
            null,
            null,
            pendingChange);
    // Clusters are few, and their details should not queue behind those of thousands of topics.
    WritePriority priority =
        StatusConditions.priority(before.conditions(), all) == WritePriority.URGENT
            ? WritePriority.URGENT
            : WritePriority.READINESS;
    kube.status().update(cluster, priority, KafkaClusterStatus.EMPTY, ours::withTopicsOf);
  }

  /** A pass over an external cluster reads no partitions, so the topics' count must tell. */
  private ReadyCondition withOfflinePartitions(ReadyCondition found) {
    KafkaClusterStatus.TopicCounts topics = before.topics();
    return cluster.spec().external() != null
            && found.reason().kind() == Reason.Kind.READY
            && topics != null
            && topics.offlinePartitions() > 0
        ? new ReadyCondition(
            Reason.PARTITIONS_OFFLINE,
            "Some partitions have no leader, and can be neither read nor written; status.topics counts them. Bring their brokers back.")
        : found;
  }

  private long generation() {
    return Objects.requireNonNullElse(cluster.getMetadata().getGeneration(), 0L);
  }
}
