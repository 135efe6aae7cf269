package dev.castellan.operator.kafka.reassignment;

import dev.castellan.crds.cluster.KafkaCluster;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/**
 * The topics whose moves Kafka will not allow. They are not tried again until the KafkaCluster's
 * spec changes, or the move is given up and asked for anew.
 */
final class RefusedReassignments {
  private final Map<String, String> byTopic = new HashMap<>();
  private List<?> spec = List.of();

  /**
   * Whether Kafka certainly did nothing, and would answer the same again. Subclasses of
   * InvalidConfigurationException can pass: a failed login, or the wrong replication factor of a
   * move that was planned from a broker whose metadata lagged.
   */
  static boolean isFinal(Throwable failure) {
    return failure instanceof AuthorizationException
        || failure instanceof PolicyViolationException
        || failure.getClass() == InvalidConfigurationException.class
        || failure instanceof InvalidRequestException
        || failure instanceof UnsupportedVersionException;
  }

  static String ofMoves(Throwable failure) {
    return "Kafka does not let the operator move replicas (%s). Set the replication factor or assignment back; or allow it, and then edit the KafkaCluster's spec.reassignment.throttle to try again."
        .formatted(failure.getMessage());
  }

  static String ofThrottle(Throwable failure) {
    return "Kafka refuses the replication throttle (%s), so no replica was moved. Set spec.reassignment.throttle: none on the KafkaCluster to move replicas at full speed; or let the operator alter broker and topic settings, and then change that rate to try again."
        .formatted(failure.getMessage());
  }

  /** Forgets what no longer applies. */
  void retain(KafkaCluster cluster, Set<String> topicsToMove) {
    List<?> now =
        Arrays.asList(cluster.getMetadata().getGeneration(), cluster.spec().reassignment());
    byTopic.keySet().retainAll(now.equals(spec) ? topicsToMove : Set.of());
    spec = now;
  }

  void clear() {
    byTopic.clear();
  }

  void add(String topic, String message) {
    byTopic.put(topic, message);
  }

  @Nullable String of(String topic) {
    return byTopic.get(topic);
  }
}
