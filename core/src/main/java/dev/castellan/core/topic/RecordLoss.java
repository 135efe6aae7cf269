package dev.castellan.core.topic;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the changes of settings that can discard records. */
final class RecordLoss {
  private static final String DELETE_REMOTE = "remote.log.delete.on.disable";

  private RecordLoss() {}

  /**
   * One sentence for each way in which going from one set of settings to the other can discard
   * records.
   */
  static List<String> between(TopicConfig before, TopicConfig after) {
    List<String> losses = new ArrayList<>();
    List<String> limits =
        new ArrayList<>(List.of(TopicConfig.RETENTION_MS, TopicConfig.RETENTION_BYTES));
    if (policies(after.effective(TopicConfig.CLEANUP_POLICY)).contains("compact")) {
      limits.addAll(TopicConfig.COMPACTION_DELAYS);
    }
    for (String key : limits) {
      String was = before.effective(key);
      String is = after.effective(key);
      if (!Objects.equals(was, is)
          && (was == null || is == null || limit(is) < limit(was))
          && !"-1".equals(is)) {
        losses.add(
            "%s goes from %s to %s, which can discard the oldest records."
                .formatted(key, show(was), show(is)));
      }
    }
    String was = before.effective(TopicConfig.CLEANUP_POLICY);
    String is = after.effective(TopicConfig.CLEANUP_POLICY);
    if (!Objects.equals(was, is) && (is == null || !policies(was).containsAll(policies(is)))) {
      losses.add(
          "cleanup.policy goes from %s to %s, which can discard records that are kept now."
              .formatted(show(was), show(is)));
    }
    if (!"true".equals(before.effective(DELETE_REMOTE))
        && "true".equals(after.effective(DELETE_REMOTE))) {
      losses.add(DELETE_REMOTE + " becomes true, which can discard the records in remote storage.");
    }
    return losses;
  }

  /**
   * Whether the cleanup policy differs at all; on a topic that others set up, even a milder one is
   * a surprise.
   */
  static boolean changesPolicy(TopicConfig before, TopicConfig after) {
    return !policies(before.effective(TopicConfig.CLEANUP_POLICY))
        .equals(policies(after.effective(TopicConfig.CLEANUP_POLICY)));
  }

  private static long limit(String value) {
    long limit = Long.parseLong(value.strip());
    return limit < 0 ? Long.MAX_VALUE : limit;
  }

  private static Set<String> policies(@Nullable String value) {
    return value == null
        ? Set.of()
        : Arrays.stream(value.split(","))
            .map(String::strip)
            .filter(policy -> !policy.isEmpty())
            .collect(Collectors.toSet());
  }

  private static String show(@Nullable String value) {
    return value == null ? "the brokers' default" : value;
  }
}
