package dev.castellan.operator.kafka.guard;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.StoredMarker;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** For a cluster without the guard, where nothing would enforce or protect a marker. */
final class MemoryMarkerStore implements MarkerStore {
  private final Set<StoredMarker> stored = new HashSet<>();

  @Override
  public boolean isDurable() {
    return false;
  }

  /** Status alone says who owns a topic, before a restart as after it. */
  @Override
  public boolean accepts(Marker marker) {
    return !(marker instanceof Marker.Owner);
  }

  @Override
  public List<StoredMarker> read() {
    return List.copyOf(stored);
  }

  @Override
  public Map<StoredMarker, Throwable> add(List<StoredMarker> records) {
    stored.addAll(records);
    return Map.of();
  }

  @Override
  public Map<StoredMarker, Throwable> remove(List<StoredMarker> records) {
    records.forEach(stored::remove);
    return Map.of();
  }
}
