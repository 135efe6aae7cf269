package dev.castellan.backup.archive;

import dev.castellan.backup.store.ObjectStore;
import dev.castellan.backup.store.ParallelRequests;
import dev.castellan.backup.store.StoredObject;
import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.BackupJson;
import dev.castellan.core.backup.Checkpoint;
import dev.castellan.core.backup.ClusterSummary;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One cluster's checkpoints and topics. What reads an object throws {@link DamagedArchiveException}
 * if it is missing or damaged.
 */
public final class ClusterArchive {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterArchive.class);

  /** Checkpoints are named by this less their time, so that a listing starts with the latest. */
  private static final long END_OF_TIME = 9_999_999_999_999L;

  private static final String CHECKPOINT_SUFFIX = ".json.zst";
  private static final Pattern CHECKPOINT = Pattern.compile("[0-9]{13}\\.json\\.zst");

  private final ObjectStore store;
  private final String clusterId;
  private final String summaryKey;
  private final String checkpoints;
  private final String topics;
  private final String erased;
  private final String truncated;

  ClusterArchive(ObjectStore store, String clusterId, String prefix) {
    this.store = store;
    this.clusterId = clusterId;
    summaryKey = prefix + "cluster.json";
    checkpoints = prefix + "checkpoints/";
    topics = prefix + "topics/";
    erased = prefix + "erased/";
    truncated = prefix + "truncated/";
  }

  public String clusterId() {
    return clusterId;
  }

  public TopicArchive topic(String id) {
    return new TopicArchive(store, id, topics + id + "/");
  }

  /** Tells this archive from one of the same cluster in another store. */
  public String address() {
    return store.location().endpoint() + " " + store.url(topics);
  }

  /** Those that have objects. */
  public List<String> topicIds() {
    return store.directories(topics);
  }

  public Optional<ClusterSummary> summary() {
    try {
      return store.get(summaryKey).map(json -> BackupJson.read(json, ClusterSummary.class));
    } catch (IllegalArgumentException unreadable) {
      throw DamagedArchiveException.damaged(store.url(summaryKey), unreadable);
    }
  }

  /**
   * Throws IllegalStateException if another KafkaCluster writes this archive. Each would remove
   * what only the other needs.
   */
  public void requireWriter(String namespace, String name) {
    Optional<ClusterSummary> other;
    try {
      other =
          summary()
              .filter(found -> !found.namespace().equals(namespace) || !found.name().equals(name));
    } catch (DamagedArchiveException replacedSoon) {
      return;
    }
    if (other.isPresent()) {
      throw new IllegalStateException(
          "The KafkaCluster %s/%s backs the same Kafka up to this destination. Choose another destination, or if that one is gone, delete %s."
              .formatted(other.get().namespace(), other.get().name(), store.url(summaryKey)));
    }
  }

  public void write(ClusterSummary summary) {
    store.put(summaryKey, BackupJson.write(summary));
  }

  /** The latest checkpoint, without erased topics. Empty if the workers have written none. */
  public Optional<Checkpoint> latest() {
    Optional<ClusterSummary> summary = summary();
    Optional<Instant> newest = checkpointTimes().findFirst();
    Instant named = summary.map(ClusterSummary::checkpoint).orElse(Instant.MIN);
    if (named.isAfter(newest.orElse(Instant.MIN))) {
      throw new DamagedArchiveException(
          "The latest checkpoint, %s, is missing. Put it back, or delete %s to use the one before."
              .formatted(store.url(key(named)), store.url(summaryKey)));
    }
    return newest
        .map(this::checkpoint)
        .map(this::withoutErased)
        .map(
            latest ->
                named.equals(latest.time())
                    ? latest.withUnchangedUntil(summary.orElseThrow().time())
                    : latest);
  }

  /** The latest first. The listing is read only as far as the stream is. */
  public Stream<Instant> checkpointTimes() {
    return times("");
  }

  /** Likewise, of those at or before a time. */
  public Stream<Instant> checkpointTimes(Instant until) {
    return times(digits(until));
  }

  public Checkpoint checkpoint(Instant time) {
    StoredCheckpoint stored = stored(time);
    return stored.over(stored.base() == null ? List.of() : stored(stored.base()).topics());
  }

  /**
   * @param base a checkpoint that was written without a base, to store only the difference
   */
  public void write(Checkpoint checkpoint, @Nullable Checkpoint base) {
    store.put(key(checkpoint.time()), ZstdJson.write(StoredCheckpoint.of(checkpoint, base)));
  }

  /** The first of these checkpoints that is neither missing nor damaged. */
  public Optional<Checkpoint> firstReadable(Stream<Instant> times) {
    Iterator<Instant> candidates = times.iterator();
    while (candidates.hasNext()) {
      try {
        return Optional.of(checkpoint(candidates.next()));
      } catch (DamagedArchiveException damaged) {
        LOG.warn("{}", damaged.getMessage());
      }
    }
    return Optional.empty();
  }

  public boolean hasCheckpoint(Instant time) {
    return store.exists(key(time));
  }

  /** Deletes the checkpoints that neither this one nor a later one needs, the latest first. */
  public void deleteCheckpointsBefore(Instant time) {
    Instant needed = Objects.requireNonNullElse(stored(time).base(), time);
    ParallelRequests.forEach(
        checkpointTimes(needed.minusMillis(1)).toList(), old -> store.delete(key(old)));
  }

  /** When each topic's erasure was asked for, by Kafka's topic id. */
  public Map<String, Instant> erased() {
    Map<String, Instant> found = new HashMap<>();
    store.list(erased, "").forEach(object -> found.put(object.name(), object.modified()));
    return found;
  }

  public boolean isErased(String topicId) {
    return store.exists(erased + topicId);
  }

  /** Says so in the store first, for the workers that are still uploading. */
  public void erase(String topicId) {
    store.put(erased + topicId, new byte[0]);
    store.erase(topics + topicId);
  }

  public boolean hasObjects(String topicId) {
    return store.list(topics + topicId, "").iterator().hasNext();
  }

  public void forgetErased(String topicId) {
    store.delete(erased + topicId);
  }

  /** The ids of the archives that ended because Kafka lost records. */
  public Set<String> truncated() {
    Set<String> ids = new HashSet<>();
    store.list(truncated, "").forEach(object -> ids.add(object.name()));
    return ids;
  }

  public void markTruncated(String id) {
    store.put(truncated + id, new byte[0]);
  }

  public Checkpoint withoutErased(Checkpoint checkpoint) {
    Set<String> gone = erased().keySet();
    Map<String, ArchivedTopic> kept = new HashMap<>(checkpoint.topics());
    kept.keySet().removeIf(id -> gone.contains(ArchivedTopic.topicId(id)));
    return checkpoint.withTopics(kept);
  }

  private Stream<Instant> times(String after) {
    return StreamSupport.stream(store.list(checkpoints, after).spliterator(), false)
        .map(StoredObject::name)
        .filter(CHECKPOINT.asMatchPredicate())
        .map(name -> Instant.ofEpochMilli(END_OF_TIME - ObjectNames.time(name).toEpochMilli()));
  }

  private StoredCheckpoint stored(Instant time) {
    String url = store.url(key(time));
    byte[] bytes = store.get(key(time)).orElseThrow(() -> DamagedArchiveException.missing(url));
    try {
      return ZstdJson.read(bytes, 0, bytes.length, StoredCheckpoint.class);
    } catch (IllegalArgumentException unreadable) {
      throw DamagedArchiveException.damaged(url, unreadable);
    }
  }

  private String key(Instant time) {
    return checkpoints + digits(time) + CHECKPOINT_SUFFIX;
  }

  private static String digits(Instant time) {
    return ObjectNames.before(Instant.ofEpochMilli(END_OF_TIME - Math.max(0, time.toEpochMilli())));
  }
}
