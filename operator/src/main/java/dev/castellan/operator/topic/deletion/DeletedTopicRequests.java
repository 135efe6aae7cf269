package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.DeletionCleanupPlanner;
import dev.castellan.core.deletion.DeletionDecision;
import dev.castellan.core.deletion.DeletionRequest;
import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kubernetes.EventRecorder;
import java.time.Clock;
import java.time.Instant;
import java.util.List;

/**
 * What a KafkaTopic with no topic can ask for as it is deleted: an early purge, the end of a
 * tombstone, or the erasure of a backup. Asking this way takes the permissions and the tenancy that
 * managing the topic would, and the topic is never opened.
 */
record DeletedTopicRequests(
    DeletionContext context, Clock clock, EventRecorder events, BackupEraser eraser) {

  DeletionDecision carryOut(DeletionRequest request) {
    KafkaTopic resource = request.resource();
    MarkerSet markers = context.markers().current();
    Closed closed = markers.closed(resource.topicName());
    Instant now = clock.instant();
    if (closed != null
        && closed.purgeAt().isAfter(now)
        && request.admitted()
        && closed.namespace().equals(resource.getMetadata().getNamespace())
        && closed.topicId().equals(Annotations.get(resource, Annotations.PURGE_CLOSED))) {
      Closed due =
          new Closed(
              closed.topic(),
              closed.topicId(),
              closed.namespace(),
              closed.name(),
              closed.closedAt(),
              now);
      MarkerCache.require(context.markers().put(List.of(due)));
    }
    Tombstone tombstone = markers.tombstone(resource.topicName());
    if (tombstone != null
        && request.ownsPrefix()
        && Annotations.isTrue(resource, Annotations.LIFT_TOMBSTONE)) {
      if (closed != null || !DeletionCleanupPlanner.isCleared(tombstone, markers)) {
        return new DeletionDecision.Wait(
            Reason.WAITING_FOR_DELETION,
            "The tombstone is lifted once no group has offsets on the deleted topic. That takes every partition of __consumer_offsets online. To keep the tombstone, remove the annotation "
                + Annotations.LIFT_TOMBSTONE
                + ".",
            null);
      }
      MarkerCache.require(context.markers().remove(List.of(tombstone)));
      events.normal(
          context.cluster(),
          "TombstoneLifted",
          "Clients may create topic %s again, as namespace %s asked."
              .formatted(tombstone.topic(), resource.getMetadata().getNamespace()));
    }
    return eraser.erase(request);
  }
}
