package dev.castellan.operator.kafka.connect;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.InterruptException;

/** Waits for the Admin client's answers. Each call's own timeout bounds the wait. */
public final class Answers {
  private Answers() {}

  /**
   * The answer.
   *
   * @throws KafkaException the one that Kafka answered with, so that callers can catch it by type
   */
  public static <T> T await(KafkaFuture<T> future) {
    try {
      return future.get();
    } catch (ExecutionException failure) {
      throw failure.getCause() instanceof KafkaException kafka
          ? kafka
          : new KafkaException(failure.getCause());
    } catch (InterruptedException interrupted) {
      throw new InterruptException(interrupted);
    }
  }

  /** Waits for every item of a batch, and returns the errors of those that failed. */
  public static <K> Map<K, KafkaException> failures(Map<K, KafkaFuture<Void>> batch) {
    Map<K, KafkaException> failures = new HashMap<>();
    batch.forEach(
        (key, future) -> {
          try {
            await(future);
          } catch (KafkaException failure) {
            failures.put(key, failure);
          }
        });
    return failures;
  }
}
