package dev.castellan.core.connector;

import dev.castellan.crds.connector.KafkaConnectorSpec.State;
import dev.castellan.crds.connector.KafkaConnectorStatus.ConfigError;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What this operator process has lately done to a connector. Losing it only repeats a harmless
 * call.
 *
 * @param calledAt when the last call that could change the connector ended
 * @param callFailure why that call failed
 * @param sentState the last target state that Connect accepted. Its status hides that behind
 *     FAILED.
 * @param failedSince when the present failure was first seen
 * @param offsetsSaved whether a sink's offsets were saved after the last change
 */
public record ConnectorHistory(
    Instant calledAt,
    @Nullable String callFailure,
    @Nullable State sentState,
    @Nullable Instant failedSince,
    @Nullable Refusal refusal,
    boolean offsetsSaved) {
  public static final ConnectorHistory NONE =
      new ConnectorHistory(Instant.EPOCH, null, null, null, null, false);

  private static final Duration FIRST_DELAY = Duration.ofSeconds(5);
  private static final Duration LONGEST_RESTART_DELAY = Duration.ofMinutes(5);
  private static final Duration LONGEST_VALIDATION_DELAY = Duration.ofMinutes(1);

  /**
   * A config that failed Connect's validation. It is tried again, since many connectors validate by
   * logging in to their database.
   */
  public record Refusal(
      Map<String, String> config, List<ConfigError> errors, int count, Instant retryAt) {}

  /** After a call that worked. A failure that is seen from now on is a new one. */
  public ConnectorHistory called(Instant now) {
    return new ConnectorHistory(now, null, sentState, null, refusal, false);
  }

  public ConnectorHistory sent(State state, Instant now) {
    return new ConnectorHistory(now, null, state, null, refusal, false);
  }

  public ConnectorHistory applied(Instant now) {
    return new ConnectorHistory(now, null, sentState, null, null, false);
  }

  public ConnectorHistory callFailed(String cause, Instant now) {
    return new ConnectorHistory(now, cause, sentState, failedSince, refusal, false);
  }

  public ConnectorHistory savedOffsets() {
    return new ConnectorHistory(calledAt, null, sentState, failedSince, refusal, true);
  }

  public ConnectorHistory refused(
      Map<String, String> config, List<ConfigError> errors, Instant now) {
    Refusal earlier = refusalOf(config);
    int count = earlier == null ? 0 : earlier.count();
    Instant retryAt = now.plus(delay(count, LONGEST_VALIDATION_DELAY));
    return new ConnectorHistory(
        calledAt,
        null,
        sentState,
        failedSince,
        new Refusal(config, errors, count + 1, retryAt),
        offsetsSaved);
  }

  /** Notes when a failure begins and ends. */
  public ConnectorHistory seen(@Nullable ObservedConnector live, Instant now) {
    Instant since = failedSince == null ? now : failedSince;
    return new ConnectorHistory(
        calledAt,
        callFailure,
        sentState,
        live != null && live.hasFailure() ? since : null,
        refusal,
        offsetsSaved);
  }

  public @Nullable Refusal refusalOf(Map<String, String> config) {
    return refusal != null && refusal.config().equals(config) ? refusal : null;
  }

  /** Null while nothing has failed. */
  @Nullable Instant restartAt(int earlierRestarts) {
    return failedSince == null
        ? null
        : failedSince.plus(delay(earlierRestarts, LONGEST_RESTART_DELAY));
  }

  private static Duration delay(int earlierAttempts, Duration longest) {
    Duration doubled = FIRST_DELAY.multipliedBy(1L << Math.min(earlierAttempts, 16));
    return doubled.compareTo(longest) < 0 ? doubled : longest;
  }
}
