package dev.castellan.core.deletion;

import dev.castellan.core.model.TopicState;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.topic.DeletionPolicy;
import dev.castellan.crds.topic.KafkaTopic;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A KafkaTopic that is being deleted, and what is known of it so far. Requests for one resource are
 * equal, whatever is known.
 *
 * @param topic null unless it exists, is this resource's own, and lies within what its namespace
 *     may use
 * @param successor the resource that this one was renamed to
 * @param admitted whether its namespace may use the topic's name
 * @param ownsPrefix whether no other tenant may use that name too
 */
public record DeletionRequest(
    KafkaTopic resource,
    @Nullable TopicState topic,
    @Nullable KafkaTopic successor,
    boolean admitted,
    boolean ownsPrefix,
    Checks checks) {

  /**
   * What the fresh checks have found.
   *
   * @param arrivedAt when this operator first saw the request
   * @param wasHeld whether it has been reported as part of a mass deletion
   * @param holdsRecords true also when that could not be found out
   * @param inUse null when nobody uses the topic
   */
  public record Checks(
      DeletionCause cause,
      Instant arrivedAt,
      boolean wasHeld,
      boolean holdsRecords,
      @Nullable TopicInUse inUse) {
    public static final Checks NOT_RUN = of(DeletionCause.RESOURCE_DELETED, Instant.EPOCH, false);

    /** Before Kafka has been asked. */
    public static Checks of(DeletionCause cause, Instant arrivedAt, boolean wasHeld) {
      return new Checks(cause, arrivedAt, wasHeld, true, new TopicInUse("Not checked yet.", null));
    }
  }

  /** From the resource alone, which must have a deletion timestamp. */
  public static DeletionRequest of(KafkaTopic resource) {
    return new DeletionRequest(resource, null, null, false, false, Checks.NOT_RUN);
  }

  public DeletionRequest with(Checks found) {
    return new DeletionRequest(resource, topic, successor, admitted, ownsPrefix, found);
  }

  public String uid() {
    return resource.getMetadata().getUid();
  }

  public String topicName() {
    return topic == null ? resource.topicName() : topic.name();
  }

  public TopicState existingTopic() {
    return Objects.requireNonNull(topic);
  }

  /** By the API server's clock. */
  public Instant requestedAt() {
    String timestamp = resource.getMetadata().getDeletionTimestamp();
    return OffsetDateTime.parse(timestamp).toInstant().truncatedTo(ChronoUnit.SECONDS);
  }

  public DeletionPolicy policy() {
    return Objects.requireNonNullElse(resource.spec().deletionPolicy(), DeletionPolicy.DELETE);
  }

  public boolean has(String annotation) {
    return Annotations.isTrue(resource, annotation);
  }

  /** Whether it counts towards a mass deletion, and can be held as part of one. */
  boolean counts() {
    // Retention may empty a held topic, and that must not take the answer out of a person's hands.
    return (checks.holdsRecords || checks.wasHeld)
        && checks.cause == DeletionCause.RESOURCE_DELETED;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DeletionRequest request && uid().equals(request.uid());
  }

  @Override
  public int hashCode() {
    return uid().hashCode();
  }
}
