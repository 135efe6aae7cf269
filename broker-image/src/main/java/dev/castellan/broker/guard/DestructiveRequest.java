package dev.castellan.broker.guard;

import dev.castellan.core.marker.ClientText;
import dev.castellan.core.marker.Marker.Owner;
import dev.castellan.core.marker.Marker.Restoring;
import dev.castellan.core.marker.MarkerSet;
import org.apache.kafka.common.internals.Topic;
import org.jspecify.annotations.Nullable;

/** The requests that can discard a topic's records, and for which topics each is refused. */
enum DestructiveRequest {
  DELETE("delete"),
  DELETE_RECORDS("delete records of"),
  /** Refused only for the values that {@link DiscardingSettings} names. */
  ALTER_SETTINGS("alter the settings of"),
  /** The legacy AlterConfigs. */
  REPLACE_SETTINGS("replace all settings of"),
  /** A group's offsets are found by the number of partitions of the internal topic. */
  ADD_PARTITIONS("add partitions to"),
  /** A client would make an internal topic without compaction. */
  CREATE("create"),
  /** Kafka lets the client id {@code __admin_client} write to internal topics. */
  PRODUCE("produce to");

  static final String DROPS_OMITTED =
      "the legacy AlterConfigs drops every setting that it omits. Use IncrementalAlterConfigs, as"
          + " kafka-configs.sh does.";

  /** Says where tiered storage keeps each segment. Its plugin makes and writes it as a client. */
  private static final String REMOTE_LOG_METADATA = "__remote_log_metadata";

  private final String verb;

  DestructiveRequest(String verb) {
    this.verb = verb;
  }

  String of(String topic) {
    return verb + " topic " + topic;
  }

  /** The cause and the way out; null if anyone whom the ACLs allow may do this. */
  @Nullable String refusal(String topic, MarkerSet markers) {
    boolean fillsOnly = this == CREATE || this == PRODUCE;
    if (Topic.isInternal(topic) || (topic.equals(REMOTE_LOG_METADATA) && !fillsOnly)) {
      return "it is one of Kafka's internal topics, on which other topics and all groups depend."
          + " Reset or delete single groups with kafka-consumer-groups.sh, and put settings in"
          + " spec.config of the KafkaCluster.";
    }
    if (fillsOnly) {
      return null;
    }
    if (markers.closed(topic) != null) {
      return "it is in its grace period. Apply its KafkaTopic again to restore it.";
    }
    Restoring restoring = markers.restoring(topic);
    if (restoring != null) {
      return "KafkaRestore %s is writing to it. Wait until that has completed, or delete it."
          .formatted(ClientText.escape(restoring.namespace() + "/" + restoring.name()));
    }
    Owner owner = markers.owner(topic);
    return owner != null && (owner.protect() || markers.policy().protectManaged())
        ? refusal(owner)
        : null;
  }

  private @Nullable String refusal(Owner owner) {
    String resource = "KafkaTopic " + ClientText.escape(owner.namespace() + "/" + owner.name());
    return switch (this) {
      case DELETE ->
          owner.protect()
              ? resource + " has deletionPolicy: Protect. Change that, then delete that resource."
              : resource + " manages it. Delete that resource instead.";
      case DELETE_RECORDS ->
          owner.allowDeleteRecords()
              ? null
              : resource
                  + " manages it. To let clients trim it, set spec.allowDeleteRecords: true.";
      case ALTER_SETTINGS ->
          "that can discard records, and %s manages it. Change spec.config of that resource instead."
              .formatted(resource);
      case REPLACE_SETTINGS -> resource + " manages it, and " + DROPS_OMITTED;
      case ADD_PARTITIONS, CREATE, PRODUCE -> null;
    };
  }
}
