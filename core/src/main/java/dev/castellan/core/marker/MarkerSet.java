package dev.castellan.core.marker;

import dev.castellan.core.marker.Marker.ClientsCa;
import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.marker.Marker.Owner;
import dev.castellan.core.marker.Marker.Policy;
import dev.castellan.core.marker.Marker.Restoring;
import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.marker.Marker.User;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A cluster's markers by kind and subject. Reads take no lock and may run beside a writer. */
public final class MarkerSet {
  private static final Comparator<StoredMarker> LATEST_FIRST =
      Comparator.comparingLong(StoredMarker::serial)
          .thenComparing(StoredMarker::principal)
          .reversed();

  private final Map<Class<?>, Map<String, List<StoredMarker>>> byKind = new ConcurrentHashMap<>();

  public static MarkerSet of(Marker... markers) {
    MarkerSet set = new MarkerSet();
    for (Marker marker : markers) {
      set.add(set.successor(marker));
    }
    return set;
  }

  public @Nullable Owner owner(String topic) {
    return find(Owner.class, topic);
  }

  public @Nullable Closed closed(String topic) {
    return find(Closed.class, topic);
  }

  public @Nullable Restoring restoring(String topic) {
    return find(Restoring.class, topic);
  }

  /** Whether the topic is in its grace period or being restored. */
  public boolean isClosedToClients(String topic) {
    return closed(topic) != null || restoring(topic) != null;
  }

  public @Nullable Tombstone tombstone(String topic) {
    return find(Tombstone.class, topic);
  }

  public @Nullable User user(String principal) {
    return find(User.class, principal);
  }

  public @Nullable ClientsCa clientsCa() {
    return find(ClientsCa.class, ClientsCa.SUBJECT);
  }

  public Policy policy() {
    Policy policy = find(Policy.class, Policy.SUBJECT);
    return policy == null ? Policy.DEFAULT : policy;
  }

  public <M extends Marker> @Nullable M find(Class<M> kind, String subject) {
    List<StoredMarker> versions = ofKind(kind).get(subject);
    return versions == null ? null : kind.cast(versions.get(0).marker());
  }

  /** The marker that counts for each subject of this kind. */
  public <M extends Marker> List<M> all(Class<M> kind) {
    return ofKind(kind).values().stream().map(all -> kind.cast(all.get(0).marker())).toList();
  }

  /** Every record of this marker's kind and subject, the one that counts first. */
  public List<StoredMarker> versions(Marker marker) {
    return ofKind(marker.getClass()).getOrDefault(marker.subject(), List.of());
  }

  /** Every record, replaced ones included. */
  public List<StoredMarker> records() {
    return byKind.values().stream()
        .flatMap(subjects -> subjects.values().stream())
        .flatMap(List::stream)
        .toList();
  }

  /** The record that, once added, makes this marker the one that counts. */
  public StoredMarker successor(Marker marker) {
    List<StoredMarker> versions = versions(marker);
    return StoredMarker.of(marker, versions.isEmpty() ? 1 : versions.get(0).serial() + 1);
  }

  public void add(StoredMarker stored) {
    change(stored, true);
  }

  public void remove(StoredMarker stored) {
    change(stored, false);
  }

  private void change(StoredMarker stored, boolean present) {
    byKind
        .computeIfAbsent(stored.marker().getClass(), kind -> new ConcurrentHashMap<>())
        .compute(
            stored.marker().subject(),
            (subject, old) -> {
              List<StoredMarker> versions = old == null ? new ArrayList<>() : new ArrayList<>(old);
              versions.remove(stored);
              if (present) {
                versions.add(stored);
                versions.sort(LATEST_FIRST);
              }
              return versions.isEmpty() ? null : List.copyOf(versions);
            });
  }

  private Map<String, List<StoredMarker>> ofKind(Class<?> kind) {
    return byKind.getOrDefault(kind, Map.of());
  }
}
