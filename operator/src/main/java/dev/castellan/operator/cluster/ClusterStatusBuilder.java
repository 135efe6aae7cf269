package dev.castellan.operator.cluster;

import dev.castellan.core.operations.HighAvailability;
import dev.castellan.core.workload.DeferredRestarts;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Condition;
import dev.castellan.crds.PendingChange;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.crds.cluster.KafkaClusterStatus.ListenerAddress;
import dev.castellan.crds.cluster.KafkaClusterStatus.Node;
import dev.castellan.crds.cluster.KafkaClusterStatus.PendingRestart;
import dev.castellan.operator.kubernetes.BackupProvisioner;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.StatusConditions;
import dev.castellan.operator.kubernetes.StatusWriter;
import dev.castellan.operator.kubernetes.WritePriority;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Collects what one reconcile finds, and writes it as the cluster feature's part of the status.
 * What it could not find out stays as it was.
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
      Set.of(
          Reason.POD_UNSCHEDULABLE,
          Reason.IMAGE_UNAVAILABLE,
          Reason.NODE_FAILING,
          Reason.HOST_UNAVAILABLE,
          Reason.API_SERVER_ERROR);

  private final StatusWriter writer;
  private final EventRecorder events;
  private final Clock clock;
  private final NotReadyReasons findings = new NotReadyReasons();
  private final KafkaCluster cluster;
  private final KafkaClusterStatus before;
  private final DeferredRestarts deferred;
  private final List<String> waitingForWindow = new ArrayList<>();
  private List<Condition> conditions;
  private @Nullable String clusterId;
  private @Nullable String version;
  private @Nullable String metadataVersion;
  private @Nullable Integer activeController;
  private @Nullable List<Node> nodes;
  private @Nullable List<ListenerAddress> listeners;
  private @Nullable PendingChange pendingChange;
  private BackupProvisioner.@Nullable Refusal backupRefusal;

  ClusterStatusBuilder(
      StatusWriter writer, EventRecorder events, Clock clock, KafkaCluster cluster) {
    this.writer = writer;
    this.events = events;
    this.clock = clock;
    this.cluster = cluster;
    deferred = new DeferredRestarts(cluster.spec(), clock.instant());
    before = Objects.requireNonNullElse(writer.latest(cluster), KafkaClusterStatus.EMPTY);
    conditions = Objects.requireNonNullElse(before.conditions(), List.of());
    clusterId = before.clusterId();
    version = before.version();
    metadataVersion = before.metadataVersion();
    activeController = before.activeController();
    nodes = before.nodes();
    listeners = before.listeners();
  }

  /** The status as last reported. */
  KafkaClusterStatus last() {
    return before;
  }

  NotReadyReasons findings() {
    return findings;
  }

  /** The maintenance window, as of the start of this reconcile. */
  DeferredRestarts deferred() {
    return deferred;
  }

  void waitForWindow(List<String> pods) {
    waitingForWindow.addAll(pods);
  }

  void identity(String id, @Nullable String metadata) {
    clusterId = id;
    metadataVersion = metadata;
  }

  void pending(PendingChange change) {
    pendingChange = change;
  }

  /** Shown once the nodes are ready, since they matter more. */
  void backupRefused(BackupProvisioner.Refusal refusal) {
    backupRefusal = refusal;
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
    set(HIGHLY_AVAILABLE, availability.high(), availability.reason(), availability.message());
  }

  void diskPressure(Optional<String> warning) {
    warning.ifPresentOrElse(
        message -> warn(DISK_PRESSURE, "VolumeFilling", message),
        () -> set(DISK_PRESSURE, false, "VolumesHaveRoom", "Every volume that reports has room."));
  }

  /** The warning that the volumes may go with their claims. It is absent when all is well. */
  void volumesUnprotected(@Nullable String problem) {
    if (problem == null) {
      conditions = StatusConditions.without(conditions, VOLUMES_UNPROTECTED);
    } else {
      warn(VOLUMES_UNPROTECTED, "ReclaimPolicyNotSet", problem);
    }
  }

  /** Writes the status, if anything in it changed. */
  void write(ReadyCondition ofNodes) {
    ReadyCondition outcome = ofNodes;
    if (backupRefusal != null && ofNodes.reason().kind() == Reason.Kind.READY) {
      outcome = backupRefusal.ready();
      pendingChange = backupRefusal.pending();
    }

    Reason reason = outcome.reason();
    PendingRestart pendingRestart = null;
    if (!waitingForWindow.isEmpty()) {
      pendingRestart =
          new PendingRestart(
              waitingForWindow.stream().sorted().toList(),
              deferred.nextWindow().map(Instant::toString).orElse(null));
      String wait = deferred.describe(waitingForWindow.size());
      if (before.pendingRestart() == null) {
        events.normal(cluster, "RestartDeferred", wait);
      }
      if (reason.kind() == Reason.Kind.READY) {
        outcome = new ReadyCondition(reason, outcome.message() + " " + wait);
      }
    }
    boolean news =
        Condition.find(before.conditions(), Condition.READY)
            .filter(ready -> ready.reason().equals(reason.text()))
            .isEmpty();
    if (news && (reason.kind() == Reason.Kind.STALLED || WARNED.contains(reason))) {
      events.warning(cluster, reason.text(), outcome.message());
    }
    List<Condition> all =
        StatusConditions.of(conditions, reason, outcome.message(), generation(), clock.instant());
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
            pendingChange,
            null,
            pendingRestart);
    // Clusters are few, and their details should not queue behind those of thousands of topics.
    WritePriority priority =
        StatusConditions.priority(before.conditions(), all) == WritePriority.URGENT
            ? WritePriority.URGENT
            : WritePriority.READINESS;
    writer.update(
        cluster,
        priority,
        KafkaClusterStatus.EMPTY,
        latest -> ours.withTopicsOf(latest).withBackupOf(latest));
  }

  /** Makes a condition true, with an Event if it was not. */
  private void warn(String type, String reason, String message) {
    if (Condition.find(conditions, type).filter(Condition::holds).isEmpty()) {
      events.warning(cluster, type, message);
    }
    set(type, true, reason, message);
  }

  private void set(String type, boolean holds, String reason, String message) {
    conditions =
        StatusConditions.with(
            conditions, type, holds, reason, message, generation(), clock.instant());
  }

  private long generation() {
    return Objects.requireNonNullElse(cluster.getMetadata().getGeneration(), 0L);
  }
}
