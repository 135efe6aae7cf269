package dev.castellan.crds.cluster;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.castellan.crds.Condition;
import dev.castellan.crds.PendingChange;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the running cluster holds. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record KafkaClusterStatus(
    @JsonPropertyDescription(
            "Ready, plus Reconciling or Stalled while it is not, BackedUp, DiskPressure, HighlyAvailable and VolumesUnprotected.")
        @Nullable List<Condition> conditions,
    @JsonPropertyDescription("The generation of the spec that this status describes.")
        @Nullable Long observedGeneration,
    @JsonPropertyDescription("Kafka's id of the cluster.") @Nullable String clusterId,
    @JsonPropertyDescription("The Kafka version that every node runs.") @Nullable String version,
    @JsonPropertyDescription("The metadata version in force.") @Nullable String metadataVersion,
    @JsonPropertyDescription("The node id of the quorum's leader.")
        @Nullable Integer activeController,
    @JsonPropertyDescription("The cluster's nodes.") @Nullable List<Node> nodes,
    @JsonPropertyDescription("Where clients connect.") @Nullable List<ListenerAddress> listeners,
    @JsonPropertyDescription("The cluster's topics, counted.") @Nullable TopicCounts topics,
    @JsonPropertyDescription("Present while a mass deletion waits for a person.")
        @Nullable Hold hold,
    @JsonPropertyDescription("Recently deleted topics; a bounded list.")
        @Nullable List<Tombstone> tombstones,
    @JsonPropertyDescription(
            "What cannot be promised on this cluster, such as an external one without the guard.")
        @Nullable List<String> limitations,
    @JsonPropertyDescription("Present while a change waits for approval.")
        @Nullable PendingChange pendingChange,
    @JsonPropertyDescription("How far the backup is; present with spec.backup.")
        @Nullable BackupStatus backup,
    @JsonPropertyDescription("Present while pods wait for spec.maintenanceWindow to restart.")
        @Nullable PendingRestart pendingRestart) {

  public static final KafkaClusterStatus EMPTY =
      new KafkaClusterStatus(
          null, null, null, null, null, null, null, null, null, null, null, null, null, null, null);

  /** One Kafka node. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Node(
      @JsonPropertyDescription("The node id.") int id,
      @JsonPropertyDescription("Its pod; absent on an external cluster.") @Nullable String pod,
      @JsonPropertyDescription("controller, broker or both.") List<Pool.Role> roles,
      @JsonPropertyDescription("Its rack.") @Nullable String rack,
      @JsonPropertyDescription("Whether it serves.") boolean ready,
      @JsonPropertyDescription("Whether it votes in the metadata quorum.") boolean voter) {}

  /** Where a listener is reached. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record ListenerAddress(
      @JsonPropertyDescription("The listener's name.") String name,
      @JsonPropertyDescription("The value for a client's bootstrap.servers.")
          @Nullable String bootstrapServers,
      @JsonPropertyDescription("The Secret whose ca.crt clients trust, for a listener with TLS.")
          @Nullable String caSecret) {}

  /** The cluster's topics, counted. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record TopicCounts(
      @JsonPropertyDescription("Topics that a KafkaTopic manages.") int managed,
      @JsonPropertyDescription("Other topics, apart from internal and ignored ones.") int unmanaged,
      @JsonPropertyDescription("Partitions with a replica out of sync.")
          int underReplicatedPartitions,
      @JsonPropertyDescription("Partitions with no leader.") int offlinePartitions) {}

  /** Whether the topics' count shows a partition that lacks a replica. */
  public boolean lacksReplicas() {
    return topics != null && topics.underReplicatedPartitions() + topics.offlinePartitions() > 0;
  }

  /** Deletions that wait for a person. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Hold(
      @JsonPropertyDescription(
              "The value for the annotation castellan.dev/delete-held or castellan.dev/keep-held.")
          String id,
      @JsonPropertyDescription("The topics that are held.") List<String> topics) {}

  /** Restarts that wait for the maintenance window. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record PendingRestart(
      @JsonPropertyDescription("The pods of nodes and backup workers that wait.") List<String> pods,
      @JsonPropertyDescription("When the window next opens, in UTC; absent while it is invalid.")
          @Nullable String nextWindow) {}

  /** A deleted topic. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Tombstone(
      @JsonPropertyDescription("Its name.") String topic,
      @JsonPropertyDescription("When it was deleted.") String deletedAt,
      @JsonPropertyDescription("When its records go; present while it can still be restored.")
          @Nullable String purgeAt,
      @JsonPropertyDescription("Clients that would have brought it back.")
          @Nullable List<BlockedClient> blockedClients,
      @JsonPropertyDescription("On an external cluster: when the name was seen to exist again.")
          @Nullable String reappearedAt,
      @JsonPropertyDescription("WaitingForBackup, while that keeps it from being purged.")
          @Nullable String reason,
      @JsonPropertyDescription("What the backup lacks.") @Nullable String message) {}

  /** A client whose auto-creation of a deleted topic was refused. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record BlockedClient(
      @JsonPropertyDescription("Its client id.") String clientId,
      @JsonPropertyDescription("Its address.") String address,
      @JsonPropertyDescription("Its pod, as namespace/name, when the address is a pod's.")
          @Nullable String pod) {}

  /** This status with the fields that describe topics replaced. */
  public KafkaClusterStatus withTopics(
      @Nullable TopicCounts topics,
      @Nullable Hold hold,
      @Nullable List<Tombstone> tombstones,
      @Nullable List<String> limitations) {
    return new KafkaClusterStatus(
        conditions,
        observedGeneration,
        clusterId,
        version,
        metadataVersion,
        activeController,
        nodes,
        listeners,
        topics,
        hold,
        tombstones,
        limitations,
        pendingChange,
        backup,
        pendingRestart);
  }

  /** This status with what describes the backup replaced: its field, and the condition BackedUp. */
  public KafkaClusterStatus withBackup(
      @Nullable BackupStatus backup, @Nullable Condition backedUp) {
    List<Condition> all =
        Stream.concat(
                Stream.ofNullable(conditions)
                    .flatMap(List::stream)
                    .filter(other -> !other.type().equals(BackupStatus.BACKED_UP)),
                Stream.ofNullable(backedUp))
            .toList();
    return new KafkaClusterStatus(
        all,
        observedGeneration,
        clusterId,
        version,
        metadataVersion,
        activeController,
        nodes,
        listeners,
        topics,
        hold,
        tombstones,
        limitations,
        pendingChange,
        backup,
        pendingRestart);
  }

  /** This status with what describes the backup taken from another. */
  public KafkaClusterStatus withBackupOf(KafkaClusterStatus other) {
    return withBackup(
        other.backup, Condition.find(other.conditions, BackupStatus.BACKED_UP).orElse(null));
  }

  /** This status with the fields that describe topics taken from another. */
  public KafkaClusterStatus withTopicsOf(KafkaClusterStatus other) {
    return withTopics(other.topics, other.hold, other.tombstones, other.limitations);
  }
}
