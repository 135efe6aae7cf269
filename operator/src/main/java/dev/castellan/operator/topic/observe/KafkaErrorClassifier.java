package dev.castellan.operator.topic.observe;

import dev.castellan.core.settings.TopicSettings;
import dev.castellan.core.topic.TopicDecision.Refuse;
import dev.castellan.crds.Reason;
import dev.castellan.operator.kafka.KafkaResult;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidReplicaAssignmentException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.jspecify.annotations.Nullable;

/** Tells Kafka's refusals of a spec from failures that pass. */
public final class KafkaErrorClassifier {
  private static final String UNKNOWN_KEY = "Unknown topic config name: ";

  private KafkaErrorClassifier() {}

  /** Null when trying again soon may help. */
  public static @Nullable Refuse of(KafkaException failure) {
    String cause = KafkaResult.explain(failure);
    if (failure instanceof AuthorizationException) {
      return new Refuse(Reason.CLUSTER_UNAVAILABLE, notAuthorized(cause));
    }
    if (failure instanceof InvalidReplicationFactorException) {
      return new Refuse(
          Reason.NOT_ENOUGH_BROKERS,
          "Kafka cannot place the replicas: %s Add brokers, and this goes ahead by itself, or lower spec.replicationFactor."
              .formatted(cause));
    }
    if (failure instanceof InvalidTopicException && cause.contains("collides")) {
      return new Refuse(
          Reason.NAME_CONFLICT,
          "Kafka refuses the name: %s Delete this resource and choose another name."
              .formatted(cause));
    }
    String said = String.valueOf(failure.getMessage());
    if (said.startsWith(UNKNOWN_KEY)) {
      String key = said.substring(UNKNOWN_KEY.length());
      return new Refuse(
          Reason.INVALID_SPEC,
          TopicSettings.isKnown(key)
              ? "spec.config.%s is newer than this cluster's Kafka. Remove it, or upgrade the cluster."
                  .formatted(key)
              : TopicSettings.explainUnknown(key));
    }
    String field =
        failure instanceof InvalidReplicaAssignmentException
            ? "spec.assignment"
            : failure instanceof PolicyViolationException
                    || failure instanceof InvalidRequestException
                ? "the spec"
                : failure.getClass() == InvalidConfigurationException.class ? "spec.config" : null;
    return field == null
        ? null
        : new Refuse(
            Reason.INVALID_SPEC,
            "Kafka refuses %s: %s Correct it; nothing was changed.".formatted(field, cause));
  }

  static String notAuthorized(String cause) {
    return "Kafka does not authorize the operator: %s Grant its principal Describe, DescribeConfigs, Create, Alter, AlterConfigs and Delete on the topic."
        .formatted(cause);
  }
}
