package dev.castellan.operator.kafka.guard;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.StoredMarker;
import java.util.List;
import java.util.Map;

/** Where marker records are kept. Writes return the records that failed, each with its cause. */
interface MarkerStore {
  /** Whether the records outlast the operator's process. */
  default boolean isDurable() {
    return true;
  }

  /** A marker that it does not accept is dropped, and that is no failure. */
  default boolean accepts(Marker marker) {
    return true;
  }

  List<StoredMarker> read();

  Map<StoredMarker, Throwable> add(List<StoredMarker> records);

  Map<StoredMarker, Throwable> remove(List<StoredMarker> records);
}
