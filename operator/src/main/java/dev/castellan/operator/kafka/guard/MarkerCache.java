package dev.castellan.operator.kafka.guard;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.marker.StoredMarker;
import dev.castellan.crds.cluster.KafkaCluster;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;

/**
 * One cluster's markers: a copy in memory that follows our writes, which are batched and block
 * until Kafka has answered. A write returns the markers that failed, each with its cause.
 */
public final class MarkerCache {
  /** How long our own writes are laid over what a broker, which may lag, says. */
  private static final Duration OVERLAY = Duration.ofSeconds(30);

  private record Write(boolean added, Instant at) {}

  private final MarkerStore store;
  private final Map<StoredMarker, Write> recent = new HashMap<>();
  private volatile MarkerSet current = new MarkerSet();
  private volatile boolean everRead;
  private volatile boolean stale = true;

  MarkerCache(MarkerStore store) {
    this.store = store;
  }

  public static MarkerCache inKafka(Supplier<Admin> admin) {
    return new MarkerCache(new AclMarkerStore(admin));
  }

  /** One reading of every marker, which unlike {@link #refresh} tidies nothing away. */
  public static MarkerSet read(Admin admin) {
    MarkerSet markers = new MarkerSet();
    new AclMarkerStore(() -> admin).read().forEach(markers::add);
    return markers;
  }

  /** One reading of the markers that an external cluster keeps in its ConfigMap. */
  public static MarkerSet readRestored(KubernetesClient client, KafkaCluster cluster) {
    MarkerSet markers = new MarkerSet();
    new ConfigMapMarkerStore(client, cluster, () -> {}).read().forEach(markers::add);
    return markers;
  }

  /** For an external cluster. All but those in its ConfigMap are lost when the operator stops. */
  static MarkerCache inMemory(KubernetesClient client, KafkaCluster cluster, Runnable afterWrite) {
    return new MarkerCache(new ConfigMapMarkerStore(client, cluster, afterWrite));
  }

  /** The markers as of the last {@link #refresh}, with our writes since. It makes no call. */
  public MarkerSet current() {
    return current;
  }

  /** Until they were, {@link #current} is empty whatever Kafka holds. It makes no call. */
  public boolean wereRead() {
    return everRead;
  }

  /** Whether they outlast the operator's process. */
  public boolean isDurable() {
    return store.isDurable();
  }

  /**
   * Reads the markers if they never have been, or if the outcome of a write is in doubt. Otherwise
   * it does not wait for writes under way, which may follow each other for a minute.
   */
  public void refreshIfStale() {
    if (stale) {
      synchronized (this) {
        if (stale) {
          refresh();
        }
      }
    }
  }

  /** Reads every marker, or throws ClusterUnavailableException. */
  public synchronized void refresh() {
    forgetOldWrites();
    MarkerSet read = new MarkerSet();
    store.read().forEach(read::add);
    recent.forEach((stored, write) -> apply(read, stored, write.added()));
    current = read;
    everRead = true;
    stale = false;
    removeRecords(read.records().stream().filter(this::isReplaced).toList());
  }

  /** Writes markers, each in place of any other of its kind and subject. Skips those in place. */
  public Map<Marker, Throwable> put(Collection<? extends Marker> markers) {
    List<? extends Marker> kept = markers.stream().filter(store::accepts).toList();
    // With nothing to write, there is no need to wait for the writes under way.
    return kept.isEmpty() ? Map.of() : write(kept);
  }

  private synchronized Map<Marker, Throwable> write(Collection<? extends Marker> markers) {
    List<StoredMarker> added = new ArrayList<>();
    for (Marker marker : markers) {
      if (!marker.equals(current.find(marker.getClass(), marker.subject()))) {
        // The clock keeps it ahead of a write that timed out here but succeeded in Kafka.
        long serial = Math.max(current.successor(marker).serial(), System.currentTimeMillis());
        added.add(StoredMarker.of(marker, serial));
      }
    }
    Map<Marker, Throwable> failures = applyWrites(added, store.add(added), true);
    removeRecords(
        added.stream()
            .flatMap(stored -> current.versions(stored.marker()).stream())
            .filter(this::isReplaced)
            .distinct()
            .toList());
    return failures;
  }

  /** Removes whatever is stored for the kind and subject of each of these. */
  public synchronized Map<Marker, Throwable> remove(Collection<? extends Marker> markers) {
    return removeRecords(
        markers.stream().flatMap(marker -> current.versions(marker).stream()).distinct().toList());
  }

  /** Throws a KafkaException if a write returned any failure. */
  public static void require(Map<Marker, Throwable> failures) {
    if (!failures.isEmpty()) {
      Throwable cause = failures.values().iterator().next();
      throw new KafkaException(cause.getMessage(), cause);
    }
  }

  private boolean isReplaced(StoredMarker stored) {
    return !current.versions(stored.marker()).get(0).equals(stored);
  }

  private Map<Marker, Throwable> removeRecords(List<StoredMarker> records) {
    return applyWrites(records, store.remove(records), false);
  }

  private Map<Marker, Throwable> applyWrites(
      List<StoredMarker> records, Map<StoredMarker, Throwable> failed, boolean added) {
    if (!records.isEmpty()) {
      forgetOldWrites();
    }
    Map<Marker, Throwable> failures = new HashMap<>();
    Write write = new Write(added, Instant.now());
    for (StoredMarker stored : records) {
      Throwable cause = failed.get(stored);
      if (cause == null) {
        apply(current, stored, added);
        recent.put(stored, write);
      } else {
        failures.put(stored.marker(), cause);
        stale = true;
      }
    }
    return failures;
  }

  private void forgetOldWrites() {
    Instant oldest = Instant.now().minus(OVERLAY);
    recent.values().removeIf(write -> write.at().isBefore(oldest));
  }

  private static void apply(MarkerSet set, StoredMarker stored, boolean added) {
    if (added) {
      set.add(stored);
    } else {
      set.remove(stored);
    }
  }
}
