package dev.castellan.core.topic;

import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.UserAcls;
import dev.castellan.core.settings.ParsedSettings;
import dev.castellan.core.settings.TopicSettings;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicSpec;
import dev.castellan.crds.topic.TopicShare;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;

/**
 * The checks on a KafkaTopic that need no cluster. They repeat the CRD's, for files and for API
 * servers that skipped them.
 */
public final class TopicValidation {
  /** Kafka's metadata log holds no longer value. */
  private static final int MAX_VALUE_LENGTH = Short.MAX_VALUE;

  private static final List<String> THROTTLE_KEYS =
      List.of("leader.replication.throttled.replicas", "follower.replication.throttled.replicas");

  private final List<String> problems = new ArrayList<>();
  private final Predicate<String> knownToCluster;

  private TopicValidation(Predicate<String> knownToCluster) {
    this.knownToCluster = knownToCluster;
  }

  /** Reads a resource, collecting everything that is wrong with it. */
  public static DesiredTopic check(KafkaTopic resource) {
    return check(resource, key -> false);
  }

  /** The same for an external cluster, which may know settings that our Kafka does not. */
  public static DesiredTopic check(KafkaTopic resource, Predicate<String> knownToCluster) {
    return new TopicValidation(knownToCluster).read(resource);
  }

  /** What is allowed but probably not meant, given the factor that the topic has or will have. */
  public static List<String> warnings(DesiredTopic desired, @Nullable Integer replicationFactor) {
    Integer minIsr = minIsr(desired.config());
    if (minIsr == null || !minIsr.equals(replicationFactor)) {
      return List.of();
    }
    return List.of(
        ("spec.config.min.insync.replicas equals the replication factor, %d, so any broker restart stops acks=all writes. "
                + "Keep it below the factor to ride out a restart.")
            .formatted(minIsr));
  }

  /**
   * Why a namespace may not have this topic.
   *
   * @param tenancy null when the cluster does not admit the namespace
   */
  public static Optional<String> tenancyProblem(DesiredTopic desired, @Nullable Tenancy tenancy) {
    return Optional.ofNullable(TopicRefusals.notAdmitted(desired, tenancy))
        .map(TopicDecision.Refuse::message);
  }

  /**
   * Kafka accepts a minimum above the factor and silently caps it, so the topic would be less
   * durable than declared.
   */
  static Optional<String> minIsrProblem(
      Map<String, String> config, @Nullable Integer replicationFactor) {
    Integer minIsr = minIsr(config);
    if (minIsr == null || replicationFactor == null || minIsr <= replicationFactor) {
      return Optional.empty();
    }
    return Optional.of(
        ("spec.config.min.insync.replicas is %d but the replication factor is %d, so Kafka would silently require fewer copies. "
                + "Lower it, or raise spec.replicationFactor.")
            .formatted(minIsr, replicationFactor));
  }

  private static @Nullable Integer minIsr(Map<String, String> config) {
    String value = config.get(TopicConfig.MIN_ISR);
    return value == null ? null : Integer.valueOf(value);
  }

  private DesiredTopic read(KafkaTopic resource) {
    KafkaTopicSpec spec = resource.spec();
    String nameField = spec.topicName() == null ? "metadata.name " : "spec.topicName ";
    TopicNames.problem(resource.topicName())
        .ifPresent(problem -> problems.add(nameField + problem));
    Integer partitions = count("spec.partitions", spec.partitions(), KafkaTopicSpec.MAX_PARTITIONS);
    Integer factor = factor(spec);
    List<List<Integer>> assignment =
        spec.assignment() == null ? null : assignment(spec.assignment(), partitions, factor);
    if (assignment != null) {
      partitions = assignment.size();
      factor = assignment.get(0).size();
    }
    Map<String, String> config = config(Objects.requireNonNullElse(spec.config(), Map.of()));
    minIsrProblem(config, factor).ifPresent(problems::add);
    shares(Objects.requireNonNullElse(spec.sharedWith(), List.of()));
    return new DesiredTopic(
        resource.topicName(),
        Objects.requireNonNullElse(resource.getMetadata().getNamespace(), ""),
        partitions,
        factor,
        assignment,
        config,
        List.copyOf(problems),
        Annotations.get(resource, Annotations.APPROVE_ADOPTION),
        Annotations.get(resource, Annotations.ACKNOWLEDGE_LOSS),
        Annotations.get(resource, Annotations.APPROVE_CHANGE));
  }

  private void shares(List<TopicShare> shares) {
    for (int i = 0; i < shares.size(); i++) {
      try {
        UserAcls.operations(
            "spec.sharedWith[" + i + "]", ResourceType.TOPIC, shares.get(i).allow());
      } catch (InvalidAccessException invalid) {
        problems.add(String.valueOf(invalid.getMessage()));
      }
    }
  }

  private @Nullable Integer count(String field, @Nullable Integer value, int most) {
    if (value != null && (value < 1 || value > most)) {
      problems.add(
          "%s is %d. Set it between 1 and %d, or leave it out for the brokers' default."
              .formatted(field, value, most));
      return null;
    }
    return value;
  }

  private @Nullable Integer factor(KafkaTopicSpec spec) {
    Integer factor = count("spec.replicationFactor", spec.replicationFactor(), Short.MAX_VALUE);
    Integer replicas = count("spec.replicas", spec.replicas(), Short.MAX_VALUE);
    if (factor != null && replicas != null && !factor.equals(replicas)) {
      problems.add(
          "spec.replicas is %d and spec.replicationFactor is %d, but they are one setting. Keep one of them."
              .formatted(replicas, factor));
    }
    return factor != null ? factor : replicas;
  }

  private @Nullable List<List<Integer>> assignment(
      List<List<Long>> lists, @Nullable Integer partitions, @Nullable Integer factor) {
    String problem = assignmentProblem(lists, partitions, factor);
    if (problem != null) {
      problems.add("spec.assignment" + problem);
      return null;
    }
    return lists.stream().map(nodes -> nodes.stream().map(Long::intValue).toList()).toList();
  }

  private static @Nullable String assignmentProblem(
      List<List<Long>> lists, @Nullable Integer partitions, @Nullable Integer factor) {
    if (lists.isEmpty() || lists.size() > KafkaTopicSpec.MAX_PARTITIONS) {
      return " has %d partitions. Give between 1 and %d lists of node ids, or leave it out."
          .formatted(lists.size(), KafkaTopicSpec.MAX_PARTITIONS);
    }
    if (partitions != null && partitions != lists.size()) {
      return " has %d partitions but spec.partitions is %d. Give one list of node ids per partition."
          .formatted(lists.size(), partitions);
    }
    for (int i = 0; i < lists.size(); i++) {
      List<Long> nodes = lists.get(i);
      if (nodes == null
          || nodes.isEmpty()
          || nodes.stream().anyMatch(id -> id == null || id < 0 || id > Integer.MAX_VALUE)) {
        return "[%d] is not a list of node ids. Name the brokers that hold this partition, such as [0, 1, 2]."
            .formatted(i);
      }
      if (Set.copyOf(nodes).size() < nodes.size()) {
        return "[%d] names a node twice, but a broker holds one copy of a partition. Name each node once."
            .formatted(i);
      }
      int width = factor != null ? factor : lists.get(0).size();
      if (nodes.size() != width) {
        return "[%d] has %d nodes but %s %d. Give every partition the same number."
            .formatted(
                i,
                nodes.size(),
                factor != null ? "the replication factor is" : "spec.assignment[0] has",
                width);
      }
    }
    return null;
  }

  private Map<String, String> config(Map<String, Object> typed) {
    ParsedSettings parsed = TopicSettings.parse(typed, knownToCluster);
    problems.addAll(parsed.problems());
    parsed
        .values()
        .forEach(
            (key, value) -> {
              if (THROTTLE_KEYS.contains(key)) {
                problems.add(
                    "spec.config.%s is set and removed by the operator while it moves replicas. Remove it, and use the cluster's spec.reassignment.throttle."
                        .formatted(key));
              } else if (value.length() > MAX_VALUE_LENGTH) {
                problems.add(
                    "spec.config.%s has %d characters but Kafka stores %d. Shorten it."
                        .formatted(key, value.length(), MAX_VALUE_LENGTH));
              }
            });
    return Map.copyOf(parsed.values());
  }
}
