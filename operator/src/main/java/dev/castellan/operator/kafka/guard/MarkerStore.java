package dev.castellan.operator.kafka.guard;

import dev.castellan.core.marker.StoredMarker;
import java.util.List;
import java.util.Map;

/** Where marker records are kept. Writes return the records that failed, each with its cause. */
interface MarkerStore {
  List<StoredMarker> read();

  Map<StoredMarker, Throwable> add(List<StoredMarker> records);

  Map<StoredMarker, Throwable> remove(List<StoredMarker> records);
}
