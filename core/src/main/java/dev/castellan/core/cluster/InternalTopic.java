package dev.castellan.core.cluster;

import java.util.stream.Stream;
import org.apache.kafka.common.internals.Topic;
import org.jspecify.annotations.Nullable;

/** The topics that Kafka creates on first use, and the broker settings that it creates them by. */
public enum InternalTopic {
  OFFSETS(
      Topic.GROUP_METADATA_TOPIC_NAME, "consumer groups", "offsets.topic.replication.factor", null),
  TRANSACTIONS(
      Topic.TRANSACTION_STATE_TOPIC_NAME,
      "transactions",
      "transaction.state.log.replication.factor",
      "transaction.state.log.min.isr"),
  SHARE_GROUPS(
      Topic.SHARE_GROUP_STATE_TOPIC_NAME,
      "share groups",
      "share.coordinator.state.topic.replication.factor",
      "share.coordinator.state.topic.min.isr");

  private final String topic;
  private final String purpose;
  private final String factorKey;
  private final @Nullable String minIsrKey;

  InternalTopic(String topic, String purpose, String factorKey, @Nullable String minIsrKey) {
    this.topic = topic;
    this.purpose = purpose;
    this.factorKey = factorKey;
    this.minIsrKey = minIsrKey;
  }

  public static boolean isOne(String topic) {
    return Stream.of(values()).anyMatch(internal -> internal.topic.equals(topic));
  }

  public String topic() {
    return topic;
  }

  /** What does not work without it. */
  public String purpose() {
    return purpose;
  }

  public String factorKey() {
    return factorKey;
  }

  /** Null for the topic that inherits the cluster's min.insync.replicas. */
  public @Nullable String minIsrKey() {
    return minIsrKey;
  }
}
