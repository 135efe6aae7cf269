package dev.castellan.core.approval;

import dev.castellan.core.topic.TopicConfig;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the changes of a topic's settings that can discard records. */
public final class RecordLoss {
  static final String DELETE_REMOTE = "remote.log.delete.on.disable";
  static final String REMOTE_STORAGE = "remote.storage.enable";
  private static final List<String> RETENTION =
      List.of(TopicConfig.RETENTION_MS, TopicConfig.RETENTION_BYTES);

  private RecordLoss() {}

  /** Each way in which going from one set of settings to the other can discard records. */
  public static List<RiskyChange> between(TopicConfig before, TopicConfig after) {
    String policy = after.effective(TopicConfig.CLEANUP_POLICY);
    List<RiskyChange> losses = new ArrayList<>(underAnyPolicy(before, after));
    if (policy != null && !policies(policy).contains("delete")) {
      losses.removeIf(loss -> RETENTION.contains(loss.setting()));
    }
    if (policy != null && !policies(policy).contains("compact")) {
      losses.removeIf(loss -> TopicConfig.COMPACTION_DELAYS.contains(loss.setting()));
    }
    return losses;
  }

  /** The same, with the limits that the cleanup policy makes no use of. */
  static List<RiskyChange> underAnyPolicy(TopicConfig before, TopicConfig after) {
    return Stream.of(
            RETENTION,
            TopicConfig.COMPACTION_DELAYS,
            List.of(
                TopicConfig.CLEANUP_POLICY,
                TopicConfig.UNCLEAN_ELECTION,
                DELETE_REMOTE,
                REMOTE_STORAGE))
        .flatMap(List::stream)
        .map(key -> new RiskyChange(key, before.effective(key), after.effective(key)))
        .filter(change -> !Objects.equals(change.from(), change.to()) && keepsLess(change))
        .toList();
  }

  /**
   * Any change of the cleanup policy; on a topic that others set up, even a milder one is a
   * surprise.
   */
  public static Optional<RiskyChange> policyChange(TopicConfig before, TopicConfig after) {
    String was = before.effective(TopicConfig.CLEANUP_POLICY);
    String is = after.effective(TopicConfig.CLEANUP_POLICY);
    return policies(was).equals(policies(is))
        ? Optional.empty()
        : Optional.of(new RiskyChange(TopicConfig.CLEANUP_POLICY, was, is));
  }

  private static boolean keepsLess(RiskyChange change) {
    String was = change.from();
    String is = change.to();
    return switch (change.setting()) {
      case TopicConfig.CLEANUP_POLICY -> is == null || !policies(was).containsAll(policies(is));
      case TopicConfig.UNCLEAN_ELECTION, DELETE_REMOTE -> Boolean.parseBoolean(is);
      case REMOTE_STORAGE -> Boolean.parseBoolean(was) && !Boolean.parseBoolean(is);
      default -> is == null || limit(is) < (was == null ? Long.MAX_VALUE : limit(was));
    };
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
}
