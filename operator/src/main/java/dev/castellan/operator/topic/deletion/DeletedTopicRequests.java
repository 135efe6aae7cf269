package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.SweepPlanner;
import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.guard.Markers;
import dev.castellan.operator.kube.Kube;
import java.time.Instant;
import java.util.List;

/**
 * What a KafkaTopic with no topic can ask for as it is deleted: an early purge, or the end of a
 * tombstone. Asking this way takes the permissions and the tenancy that managing the topic would,
 * and the topic is never opened.
 */
final class DeletedTopicRequests {
  private DeletedTopicRequests() {}

  static Verdict carryOut(Kube kube, Leaving leaving, ClusterView view) {
    KafkaTopic resource = leaving.resource();
    MarkerSet markers = view.markers().current();
    Closed closed = markers.closed(resource.topicName());
    Instant now = kube.clock().instant();
    if (closed != null
        && leaving.admitted()
        && closed.namespace().equals(resource.getMetadata().getNamespace())
        && closed.topicId().equals(Annotations.get(resource, Annotations.PURGE_CLOSED))) {
      Markers.require(
          view.markers()
              .put(
                  List.of(
                      new Closed(
                          closed.topic(),
                          closed.topicId(),
                          closed.namespace(),
                          closed.name(),
                          closed.closedAt(),
                          now))));
    }
    Tombstone tombstone = markers.tombstone(resource.topicName());
    if (tombstone != null
        && leaving.ownsPrefix()
        && Annotations.isTrue(resource, Annotations.LIFT_TOMBSTONE)) {
      if (closed != null || !SweepPlanner.isSettled(tombstone, markers)) {
        return new Verdict.Wait(
            Reason.WAITING_FOR_DELETION,
            "The tombstone is lifted once no group has offsets on the deleted topic. That takes every partition of __consumer_offsets online. To keep the tombstone, remove the annotation "
                + Annotations.LIFT_TOMBSTONE
                + ".",
            null);
      }
      Markers.require(view.markers().remove(List.of(tombstone)));
      kube.events()
          .normal(
              view.cluster(),
              "TombstoneLifted",
              "Clients may create topic %s again, as namespace %s asked."
                  .formatted(tombstone.topic(), resource.getMetadata().getNamespace()));
    }
    return new Verdict.Release();
  }
}
