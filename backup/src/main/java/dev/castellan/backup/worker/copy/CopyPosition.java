package dev.castellan.backup.worker.copy;

import dev.castellan.backup.archive.ClusterArchive;
import dev.castellan.backup.archive.ObjectNames;
import java.util.HexFormat;
import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * How far a partition is copied.
 *
 * @param leaderEpoch that of the last record, with which Kafka's consumer notices a truncated log
 * @param object the one whose range ends at the offset; null if there is none
 */
public record CopyPosition(long offset, Optional<Integer> leaderEpoch, @Nullable String object) {
  public CopyPosition(long offset, @Nullable String object) {
    this(offset, Optional.empty(), object);
  }

  /** Empty unless the offset was committed for this topic's archive in this store. */
  public static Optional<CopyPosition> committed(
      @Nullable OffsetAndMetadata commit, ClusterArchive archive, String id) {
    String tag = tag(archive, id);
    if (commit == null || !commit.metadata().startsWith(tag)) {
      return Optional.empty();
    }
    return Optional.of(commit.metadata().substring(tag.length()))
        .filter(ObjectNames::isValid)
        .map(object -> new CopyPosition(commit.offset(), commit.leaderEpoch(), object));
  }

  OffsetAndMetadata commit(ClusterArchive archive, String id) {
    return new OffsetAndMetadata(
        offset, leaderEpoch, object == null ? "" : tag(archive, id) + object);
  }

  private static String tag(ClusterArchive archive, String id) {
    return HexFormat.of().toHexDigits((archive.address() + id).hashCode()) + "/";
  }
}
