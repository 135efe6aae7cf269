package dev.castellan.core.access;

import dev.castellan.crds.user.KafkaUser;
import dev.castellan.crds.user.KafkaUserSpec;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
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
  public static final String REQUEST_PERCENTAGE = "request_percentage";
  public static final String MUTATION_RATE = "controller_mutation_rate";

  /** The quotas that a KafkaUser decides, with their names in the spec. Any other is left alone. */
  public static final Map<String, String> QUOTA_FIELDS =
      Map.of(
          PRODUCE_RATE,
          "produceRate",
          CONSUME_RATE,
          "consumeRate",
          REQUEST_PERCENTAGE,
          "requestPercentage",
          MUTATION_RATE,
          "controllerMutationRate");

  private static final int KAFKA_DEFAULT_ITERATIONS = 4096;
  private static final int DISTINCT_ITERATIONS = 500;

  public UserState withAcls(Set<AclBinding> other) {
    return new UserState(other, quotas, scramIterations);
  }

  public UserState withQuotas(Map<String, Double> other) {
    return new UserState(acls, other, scramIterations);
  }

  /**
   * Without the request quotas that a KafkaUser neither declares nor has in its status. Those were
   * set by hand, and stay.
   */
  public UserState decidedBy(KafkaUser user) {
    KafkaUserSpec.Quotas spec = user.spec().quotas();
    Map<String, Double> decided = new HashMap<>(quotas);
    if ((spec == null || spec.requestPercentage() == null) && !reports(user, REQUEST_PERCENTAGE)) {
      decided.remove(REQUEST_PERCENTAGE);
    }
    if ((spec == null || spec.controllerMutationRate() == null) && !reports(user, MUTATION_RATE)) {
      decided.remove(MUTATION_RATE);
    }
    return withQuotas(decided);
  }

  /** Whether it has a request quota that the user's status does not list. */
  public boolean hasRequestQuotaUnknownTo(KafkaUser user) {
    return Stream.of(REQUEST_PERCENTAGE, MUTATION_RATE)
        .anyMatch(quota -> quotas.containsKey(quota) && !reports(user, quota));
  }

  private static boolean reports(KafkaUser user, String quota) {
    Map<String, Number> reported = user.status().quotas();
    return reported != null && reported.containsKey(QUOTA_FIELDS.get(quota));
  }

  /** Whether these are iterations that {@link #nextIterations} gives. */
  public static boolean isChosenByOperator(@Nullable Integer iterations) {
    return iterations != null
        && iterations > KAFKA_DEFAULT_ITERATIONS
        && iterations <= KAFKA_DEFAULT_ITERATIONS + DISTINCT_ITERATIONS;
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
