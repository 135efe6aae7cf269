package dev.castellan.core.cluster;

import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The replication factors and minimum ISRs that a cluster's brokers are given.
 *
 * @param declared {@code spec.config}, which wins over the defaults
 */
public record ReplicationSettings(ReplicationDefaults defaults, Map<String, String> declared) {
  public int factor(InternalTopic internal) {
    return number(internal.factorKey()).orElse(defaults.factor());
  }

  public int factorOfNewTopics() {
    return number(ReplicationDefaults.FACTOR).orElse(defaults.factor());
  }

  public Optional<Integer> declaredMinIsr(InternalTopic internal) {
    return number(internal.minIsrKey());
  }

  /** The minimum ISR that an internal topic would be created with. */
  public int minIsr(InternalTopic internal) {
    return number(Objects.requireNonNullElse(internal.minIsrKey(), ReplicationDefaults.MIN_ISR))
        .orElse(defaults.minIsr());
  }

  public boolean declaresClusterMinIsr() {
    return declared.containsKey(ReplicationDefaults.MIN_ISR);
  }

  /** Kafka would start, and then fail to create the topic each time that a client needs it. */
  void checkFits(int brokers) {
    String problems =
        Stream.of(InternalTopic.values())
            .filter(internal -> number(internal.factorKey()).orElse(0) > brokers)
            .map(
                internal ->
                    ("spec.config[%s] is %d, which needs %2$d brokers, but spec.pools has %d, so %s could not work. "
                            + "Remove it, and the factor follows the number of brokers; or add brokers.")
                        .formatted(
                            internal.factorKey(), factor(internal), brokers, internal.purpose()))
            .collect(Collectors.joining(" "));
    if (!problems.isEmpty()) {
      throw new SpecRefusedException(problems);
    }
  }

  private Optional<Integer> number(@Nullable String key) {
    return Optional.ofNullable(key).map(declared::get).map(Integer::valueOf);
  }
}
