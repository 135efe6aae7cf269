package dev.castellan.core.deletion;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.topic.DeletionPolicy;
import dev.castellan.crds.topic.KafkaTopic;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Objects;

/**
 * What a KafkaTopic that is being deleted asks for.
 *
 * @param requestedAt by the API server's clock
 */
public record Wish(
    String uid,
    Instant requestedAt,
    DeletionPolicy policy,
    boolean force,
    boolean purge,
    boolean paused) {

  /** The resource must have a deletion timestamp. */
  public static Wish of(KafkaTopic resource) {
    return new Wish(
        resource.getMetadata().getUid(),
        OffsetDateTime.parse(resource.getMetadata().getDeletionTimestamp())
            .toInstant()
            .truncatedTo(ChronoUnit.SECONDS),
        Objects.requireNonNullElse(resource.spec().deletionPolicy(), DeletionPolicy.DELETE),
        Annotations.isTrue(resource, Annotations.FORCE_DELETE),
        Annotations.isTrue(resource, Annotations.PURGE),
        Annotations.isTrue(resource, Annotations.PAUSED));
  }
}
