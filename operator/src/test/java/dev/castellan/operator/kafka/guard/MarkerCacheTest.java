package dev.castellan.operator.kafka.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.StoredMarker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;

class MarkerCacheTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final Executor OWN_THREAD = work -> new Thread(work).start();

  private final CompletableFuture<Void> writing = new CompletableFuture<>();
  private final CompletableFuture<Map<StoredMarker, Throwable>> answer = new CompletableFuture<>();

  @Test
  void aReadingOfTheClusterDoesNotWaitForAMarkerThatIsBeingWritten() {
    MarkerCache markers = new MarkerCache(new SlowStore());
    markers.refresh();
    var put =
        CompletableFuture.supplyAsync(
            () -> markers.put(List.of(Marker.Policy.DEFAULT)), OWN_THREAD);
    try {
      assertThat(writing).succeedsWithin(PATIENCE);
      assertThat(CompletableFuture.runAsync(markers::refreshIfStale, OWN_THREAD))
          .succeedsWithin(PATIENCE);
      assertThat(put).isNotDone();
    } finally {
      answer.complete(Map.of());
    }
  }

  private final class SlowStore implements MarkerStore {
    @Override
    public List<StoredMarker> read() {
      return List.of();
    }

    @Override
    public Map<StoredMarker, Throwable> add(List<StoredMarker> records) {
      writing.complete(null);
      return answer.join();
    }

    @Override
    public Map<StoredMarker, Throwable> remove(List<StoredMarker> records) {
      return Map.of();
    }
  }
}
