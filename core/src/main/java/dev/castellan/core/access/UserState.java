package dev.castellan.core.access;

import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.acl.AclBinding;
import org.jspecify.annotations.Nullable;

/**
 * What Kafka holds, or should hold, for one principal.
 *
 * @param quotas by Kafka's name of the quota
 * @param scramIterations those of its SCRAM-SHA-512 credential, which is all that Kafka tells of a
 *     password; null without one
 */
public record UserState(
    Set<AclBinding> acls, Map<String, Double> quotas, @Nullable Integer scramIterations) {
  public static final UserState NONE = new UserState(Set.of(), Map.of(), null);
  public static final String PRODUCE_RATE = "producer_byte_rate";
  public static final String CONSUME_RATE = "consumer_byte_rate";

  /** The quotas that a KafkaUser decides, with their names in the spec. Any other is left alone. */
  public static final Map<String, String> QUOTA_FIELDS =
      Map.of(PRODUCE_RATE, "produceRate", CONSUME_RATE, "consumeRate");

  private static final int KAFKA_DEFAULT_ITERATIONS = 4096;
  private static final int DISTINCT_ITERATIONS = 500;

  public UserState withAcls(Set<AclBinding> other) {
    return new UserState(other, quotas, scramIterations);
  }

  public UserState withScram(@Nullable Integer iterations) {
    return new UserState(acls, quotas, iterations);
  }

  /**
   * The iterations for a password that may be new. They differ from Kafka's present ones and from
   * its tools' defaults, so that a password which never arrived, or which someone replaced, shows
   * as a difference.
   *
   * @param previous those last chosen, which may be on their way to Kafka
   */
  public int nextIterations(@Nullable Integer previous) {
    int next = Objects.requireNonNullElse(previous, KAFKA_DEFAULT_ITERATIONS);
    do {
      next =
          KAFKA_DEFAULT_ITERATIONS
              + 1
              + Math.floorMod(next - KAFKA_DEFAULT_ITERATIONS, DISTINCT_ITERATIONS);
    } while (Objects.equals(next, scramIterations));
    return next;
  }
}
