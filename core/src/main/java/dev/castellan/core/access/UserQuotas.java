package dev.castellan.core.access;

import dev.castellan.core.settings.InvalidValueException;
import dev.castellan.core.settings.Sizes;
import dev.castellan.crds.user.KafkaUserSpec;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns spec.quotas into Kafka's quotas. */
final class UserQuotas {
  private UserQuotas() {}

  /**
   * By Kafka's name of the quota.
   *
   * @throws InvalidAccessException when Kafka would refuse one
   */
  static Map<String, Double> of(KafkaUserSpec.@Nullable Quotas spec) {
    Map<String, Double> quotas = new HashMap<>();
    if (spec != null) {
      putRate(quotas, UserState.PRODUCE_RATE, spec.produceRate());
      putRate(quotas, UserState.CONSUME_RATE, spec.consumeRate());
      put(quotas, UserState.REQUEST_PERCENTAGE, spec.requestPercentage());
      put(quotas, UserState.MUTATION_RATE, spec.controllerMutationRate());
    }
    return quotas;
  }

  private static void putRate(Map<String, Double> quotas, String quota, @Nullable String typed) {
    try {
      put(quotas, quota, typed == null ? null : Sizes.parse(typed));
    } catch (InvalidValueException unreadable) {
      throw new InvalidAccessException(field(quota) + ": " + unreadable.getMessage());
    }
  }

  private static void put(Map<String, Double> quotas, String quota, @Nullable Number limit) {
    if (limit == null) {
      return;
    }
    if (!(limit.doubleValue() > 0 && limit.doubleValue() <= (double) Long.MAX_VALUE)) {
      throw new InvalidAccessException(
          "%s is %s, which Kafka refuses. Give a limit above 0, or remove it for no limit."
              .formatted(field(quota), limit));
    }
    quotas.put(quota, limit.doubleValue());
  }

  private static String field(String quota) {
    return "spec.quotas." + UserState.QUOTA_FIELDS.get(quota);
  }
}
