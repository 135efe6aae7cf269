package dev.castellan.core.marker;

import dev.castellan.core.marker.Marker.Tombstone;

/** What the guard's log and the operator's Event advise when a client may not create a name. */
public final class TombstoneAdvice {
  private TombstoneAdvice() {}

  public static String remedy(String topic, MarkerSet markers) {
    Tombstone tombstone = markers.tombstone(topic);
    return tombstone != null && tombstone.managed()
        ? "Remove the name from that client. To have the topic again, apply a KafkaTopic for it, or run: kubectl castellan release "
            + topic
        : "Remove the name from that client, or create the topic on purpose.";
  }
}
