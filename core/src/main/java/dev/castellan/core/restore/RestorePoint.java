package dev.castellan.core.restore;

import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The text of {@link RestoreProgress#point()}: for each cluster that is read, its id and the two
 * times of its last checkpoint that may be used.
 */
public record RestorePoint(String clusterId, Instant checkpoint, Instant unchangedUntil) {
  public static String of(List<SourceTopic> sources) {
    return sources.stream()
        .map(SourceTopic::cluster)
        .map(one -> one.id() + "/" + one.latest().time() + "/" + one.latest().unchangedUntil())
        .distinct()
        .sorted()
        .collect(Collectors.joining(","));
  }

  public static List<RestorePoint> parse(String text) {
    return Arrays.stream(text.split(","))
        .map(entry -> entry.split("/"))
        .map(parts -> new RestorePoint(parts[0], Instant.parse(parts[1]), Instant.parse(parts[2])))
        .toList();
  }
}
