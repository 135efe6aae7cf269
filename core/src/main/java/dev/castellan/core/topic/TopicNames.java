package dev.castellan.core.topic;

import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Kafka's rules for topic names. */
public final class TopicNames {
  private static final int MAX_LENGTH = 249;
  private static final Pattern LEGAL = Pattern.compile("[a-zA-Z0-9._-]+");
  private static final Set<String> INTERNAL =
      Set.of(
          "__consumer_offsets",
          "__transaction_state",
          "__share_group_state",
          "__cluster_metadata",
          "__remote_log_metadata");

  private TopicNames() {}

  /** Equal for names that Kafka cannot hold side by side, as it cannot tell '.' from '_'. */
  public static String collisionKey(String name) {
    return name.replace('.', '_');
  }

  /** Whether the name is one of Kafka's own, or collides with one. */
  public static boolean isInternal(String name) {
    return INTERNAL.contains(collisionKey(name));
  }

  /** What is wrong with a name, as the rest of a sentence that starts with its field. */
  static Optional<String> problem(String name) {
    if (name.length() > MAX_LENGTH) {
      return Optional.of(
          "has %d characters but Kafka allows %d. Set a shorter spec.topicName."
              .formatted(name.length(), MAX_LENGTH));
    }
    if (!LEGAL.matcher(name).matches() || name.equals(".") || name.equals("..")) {
      return Optional.of(
          "may hold only ASCII letters, digits, '.', '_' and '-', and cannot be '.' or '..'. Choose another name.");
    }
    if (isInternal(name)) {
      return Optional.of(
          "is %s, which Kafka keeps for itself. Delete this KafkaTopic (the topic stays), and use broker settings to tune it."
              .formatted(name));
    }
    return Optional.empty();
  }
}
