package dev.castellan.backup.worker.copy;

import dev.castellan.backup.archive.DataObjectWriter;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The buffers of all topics, which share a limit. Decides when each becomes an object. */
final class TopicBuffers implements AutoCloseable {

  private static final long QUIET_NANOS = Duration.ofMillis(50).toNanos();

  private final DataObjectWriter.Compressor compressor = new DataObjectWriter.Compressor();
  private final Consumer<TopicBuffer.Finished> upload;
  private final long maxAgeNanos;
  private final long limitBytes;
  private final Map<String, TopicBuffer> byName = new HashMap<>();

  /** The memory of those that are not empty, the oldest first. */
  private final Map<TopicBuffer, Integer> open = new LinkedHashMap<>();

  /** Those whose last object was full, as it is while a backlog is copied. */
  private final Set<TopicBuffer> catchingUp = new HashSet<>();

  private long memory;

  TopicBuffers(Duration maxAge, long limitBytes, Consumer<TopicBuffer.Finished> upload) {
    this.limitBytes = limitBytes;
    this.maxAgeNanos = maxAge.toNanos();
    this.upload = upload;
  }

  @Nullable TopicBuffer get(String topic) {
    return byName.get(topic);
  }

  /** Follows a listing, and returns the names whose archive is no longer written to. */
  Set<String> update(TopicWatcher.Listing listing) {
    Set<String> ended = new HashSet<>();
    byName.forEach(
        (name, buffer) -> {
          if (buffer.id().equals(listing.ids().get(name))) {
            buffer.listed(listing.startedAt());
          } else {
            flush(buffer);
            ended.add(name);
          }
        });
    byName.keySet().removeAll(ended);
    listing
        .ids()
        .forEach(
            (name, id) ->
                byName.computeIfAbsent(name, key -> new TopicBuffer(id, name, compressor)));
    return ended;
  }

  /** To be called after something was added to a buffer. */
  void grown(TopicBuffer buffer) {
    int size = buffer.memory();
    if (size == 0) {
      return;
    }
    memory += size - Objects.requireNonNullElse(open.put(buffer, size), 0);
    if (size >= DataObjectWriter.TARGET_BYTES) {
      flush(buffer);
      catchingUp.add(buffer);
    }
    while (memory > limitBytes) {
      flush(Collections.max(open.entrySet(), Map.Entry.comparingByValue()).getKey());
    }
  }

  void flush(@Nullable TopicBuffer buffer) {
    catchingUp.remove(buffer);
    Integer size = open.remove(buffer);
    if (buffer != null && size != null) {
      memory -= size;
      upload.accept(buffer.finish());
    }
  }

  void flushOld() {
    long now = System.nanoTime();
    open.keySet().stream()
        .takeWhile(buffer -> now - buffer.openedAt() >= maxAgeNanos)
        .toList()
        .forEach(this::flush);
  }

  /** The end of a backlog is late already, so it does not wait for the upload interval too. */
  void flushCaughtUp(Predicate<TopicBuffer> atEnd) {
    long now = System.nanoTime();
    catchingUp.stream()
        .filter(buffer -> now - buffer.lastReadAt() > QUIET_NANOS && atEnd.test(buffer))
        .toList()
        .forEach(this::flush);
  }

  boolean isCatchingUp() {
    return !catchingUp.isEmpty();
  }

  void flushAll() {
    List.copyOf(open.keySet()).forEach(this::flush);
  }

  @Override
  public void close() {
    compressor.close();
  }
}
