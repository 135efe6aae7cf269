package dev.castellan.operator.cluster.live;

import dev.castellan.operator.kafka.connect.ClusterUnavailableException;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.KafkaFuture;

/**
 * Waits for Kafka briefly, so that a dead cluster holds up neither its own repair nor another
 * cluster.
 */
final class Replies {
  static final int TIMEOUT_MS = 5000;

  private Replies() {}

  /**
   * Throws {@link ClusterUnavailableException}, with Kafka's own exception as the cause, if there
   * is no good answer.
   */
  static <T> T await(KafkaFuture<T> answer) {
    try {
      return answer.get(2L * TIMEOUT_MS, TimeUnit.MILLISECONDS);
    } catch (ExecutionException failure) {
      Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
      // A timeout's text differs with each try, and would rewrite the status every time.
      throw new ClusterUnavailableException(
          cause instanceof org.apache.kafka.common.errors.TimeoutException
              ? "Kafka does not answer."
              : "Kafka refuses: " + cause.getMessage(),
          cause);
    } catch (TimeoutException slow) {
      throw new ClusterUnavailableException("Kafka does not answer.", slow);
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
      throw new ClusterUnavailableException("The operator is stopping.", stopping);
    }
  }
}
