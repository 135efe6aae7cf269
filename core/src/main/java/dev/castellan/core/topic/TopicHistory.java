package dev.castellan.core.topic;

import dev.castellan.core.approval.Approval;
import dev.castellan.crds.topic.KafkaTopicStatus;
import org.jspecify.annotations.Nullable;

/**
 * What a KafkaTopic's status remembers of earlier decisions.
 *
 * @param appliedGeneration the last generation of the spec that was applied
 * @param approvedChange the id of the last change that a person approved
 * @param conflictingTopicId the topic of another resource that had the name
 */
public record TopicHistory(
    @Nullable Long appliedGeneration,
    @Nullable String approvedChange,
    @Nullable String conflictingTopicId) {
  public static final TopicHistory NONE = new TopicHistory(null, null, null);

  public static TopicHistory of(KafkaTopicStatus status) {
    return new TopicHistory(
        status.appliedGeneration(), status.approvedChange(), status.conflictingTopicId());
  }

  /** After the resource has brought its own topic in line with this generation. */
  public TopicHistory applied(@Nullable Long generation, @Nullable Approval approval) {
    return new TopicHistory(
        generation, approval != null && approval.given() ? approval.id() : approvedChange, null);
  }

  public TopicHistory inConflictWith(String topicId) {
    return new TopicHistory(appliedGeneration, approvedChange, topicId);
  }

  public boolean hasApplied(@Nullable Long generation) {
    return generation != null && generation.equals(appliedGeneration);
  }

  /**
   * Whether the resource may create or restore its topic.
   *
   * @param acknowledgedLoss the value of castellan.dev/acknowledge-loss
   */
  public boolean mayBringBack(@Nullable String acknowledgedLoss) {
    return conflictingTopicId == null || conflictingTopicId.equals(acknowledgedLoss);
  }
}
