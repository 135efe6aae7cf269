package dev.castellan.operator.kafka.client;

import dev.castellan.operator.kafka.KafkaResult;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;

/** Waits for the Admin client's answers. Each call's own timeout bounds the wait. */
public final class KafkaFutures {
  /** The timeout for a call that {@link #awaitBriefly} waits for. */
  public static final int BRIEF_TIMEOUT_MS = 5_000;

  private KafkaFutures() {}

  /**
   * The answer.
   *
   * @throws KafkaException the one that Kafka answered with, so that callers can catch it by type
   */
  public static <T> T await(KafkaFuture<T> future) {
    return await(future, Long.MAX_VALUE);
  }

  private static <T> T await(KafkaFuture<T> future, long limitMs) {
    try {
      return future.get(limitMs, TimeUnit.MILLISECONDS);
    } catch (java.util.concurrent.TimeoutException slow) {
      throw new TimeoutException(slow);
    } catch (ExecutionException failure) {
      throw failure.getCause() instanceof KafkaException kafka
          ? kafka
          : new KafkaException(failure.getCause());
    } catch (InterruptedException interrupted) {
      throw new InterruptException(interrupted);
    }
  }

  /**
   * Waits briefly, so that a dead cluster holds up neither its own repair nor another cluster.
   *
   * @throws ClusterUnavailableException with Kafka's own exception as the cause
   */
  public static <T> T awaitBriefly(KafkaFuture<T> future) {
    try {
      return await(future, 2L * BRIEF_TIMEOUT_MS);
    } catch (InterruptException stopping) {
      throw new ClusterUnavailableException("The operator is stopping.", stopping);
    } catch (TimeoutException slow) {
      // A timeout's text differs with each try, and would rewrite the status every time.
      throw new ClusterUnavailableException("Kafka does not answer.", slow);
    } catch (KafkaException refusal) {
      throw new ClusterUnavailableException("Kafka refuses: " + refusal.getMessage(), refusal);
    }
  }

  /**
   * Asks a cheap question again after 1 s, 2 s, 4 s and so on, and returns the first call to
   * complete. The client leaves a call with the broker that it chose, for many seconds if that one
   * hangs.
   */
  public static <T> KafkaFuture<T> soonest(Supplier<KafkaFuture<T>> question) {
    BlockingQueue<KafkaFuture<T>> completed = new LinkedBlockingQueue<>();
    KafkaFuture<T> first = null;
    try {
      for (long seconds = 1; first == null; seconds *= 2) {
        KafkaFuture<T> asked = question.get();
        asked.whenComplete((answer, failure) -> completed.add(asked));
        first = completed.poll(seconds, TimeUnit.SECONDS);
      }
    } catch (InterruptedException interrupted) {
      throw new InterruptException(interrupted);
    }
    return first;
  }

  /** Waits for every item of a batch, and returns the errors of those that failed. */
  public static <K> Map<K, KafkaException> failures(Map<K, ? extends KafkaFuture<?>> batch) {
    Map<K, KafkaException> failures = new HashMap<>();
    batch.forEach(
        (key, future) -> failures.compute(key, (same, none) -> KafkaResult.to(future).failure()));
    return failures;
  }

  /** Waits for every item of a batch, and returns the values of those that succeeded. */
  public static <K, V> Map<K, V> answers(Map<K, KafkaFuture<V>> batch) {
    Map<K, V> answers = new HashMap<>();
    batch.forEach(
        (key, future) -> answers.compute(key, (same, none) -> KafkaResult.to(future).value()));
    return answers;
  }
}
