package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.DeletionRequest;
import dev.castellan.core.model.Broker;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.guard.GuardActivityPoller;
import dev.castellan.operator.kafka.guard.MarkerCache;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * A cluster as its controller last read it, which on a large one can be minutes ago. What destroys
 * data reads afresh. For the controller's thread only.
 */
public interface DeletionContext {
  KafkaCluster cluster();

  Admin admin();

  List<Broker> brokers();

  /** Null when no broker lists the topic and the controller does not say that it exists. */
  @Nullable TopicState topic(String name);

  /** On an external cluster they are kept in memory only, and hold no owners. */
  MarkerCache markers();

  /** Polled by the controller's poller, except on an external cluster. */
  GuardActivityPoller changes();

  /** Whether this KafkaTopic exists and points at the cluster, being deleted or not. */
  boolean hasResource(String namespace, String name);

  /** The deleted KafkaTopics that the finalizer still holds, with nothing known of their topics. */
  List<DeletionRequest> pendingDeletions();

  /** Whether a KafkaTopic that is not being deleted asks for this topic. */
  boolean isDeclared(String topic);

  /** The same, for the KafkaTopics of one namespace. */
  boolean isDeclaredIn(String namespace, String topic);

  /** Tells the snapshot of an acknowledged deletion, so that a broker that lags cannot undo it. */
  void deleted(String topic, String topicId);

  /** Tells the snapshot of an acknowledged change of settings. */
  void altered(String topic, TopicConfig config);

  /** The settings that topics inherit from the brokers. */
  Map<String, String> defaults();

  /** The open topics that KafkaTopics own. */
  List<TopicState> managedTopics();
}
