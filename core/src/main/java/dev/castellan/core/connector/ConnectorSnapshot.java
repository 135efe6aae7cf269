package dev.castellan.core.connector;

import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.connector.KafkaConnectorStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of one KafkaConnector at one time.
 *
 * @param status the latest, which the resource may not show yet
 * @param live null if Connect has no such connector
 * @param deletedTopics those of its cluster
 */
public record ConnectorSnapshot(
    KafkaConnector resource,
    KafkaConnectorStatus status,
    DesiredConfig desired,
    @Nullable ObservedConnector live,
    ConnectorHistory history,
    Set<String> deletedTopics,
    FailureText text,
    Instant now) {

  /** Connect accepts a change before it acts on it, and until then shows the state from before. */
  private static final Duration SETTLING = Duration.ofSeconds(2);

  /** Whether Connect has the config that the spec asks for. */
  boolean isConfigApplied() {
    return live != null
        && desired instanceof DesiredConfig.Complete complete
        && complete.config().equals(live.config());
  }

  public boolean isSettling() {
    return wasCalledWithin(SETTLING);
  }

  boolean wasCalledWithin(Duration time) {
    return history.calledAt().plus(time).isAfter(now);
  }

  public int restarts() {
    return status.restarts() == null ? 0 : status.restarts().count();
  }
}
