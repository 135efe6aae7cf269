package dev.castellan.core.report;

import dev.castellan.crds.ClusterRef;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * When each topic was last used.
 *
 * @param gaps what could not be found out, and why
 */
public record UsageReport(ClusterRef cluster, List<Usage> topics, List<String> gaps) {
  /**
   * One topic.
   *
   * @param bytes the size of one copy
   * @param members of the groups that read it now
   * @param knownSince how far back reads and writes are known; null when they are not
   */
  public record Usage(
      String topic,
      @Nullable String owner,
      @Nullable Long bytes,
      int members,
      @Nullable String lastRead,
      @Nullable String lastWrite,
      @Nullable String knownSince) {

    /** Whether any use is known at or after this time. */
    public boolean usedSince(Instant time) {
      return members > 0
          || Stream.of(lastRead, lastWrite)
              .anyMatch(last -> last != null && !Instant.parse(last).isBefore(time));
    }

    /** Whether a use at or after this time would have been seen. */
    public boolean watchedSince(Instant time) {
      return knownSince != null && !Instant.parse(knownSince).isAfter(time);
    }
  }
}
