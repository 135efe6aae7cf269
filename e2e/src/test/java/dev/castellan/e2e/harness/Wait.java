package dev.castellan.e2e.harness;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.awaitility.core.ConditionFactory;

/** Waits with limits that a busy two-core machine meets. */
public final class Wait {
  private static final Duration LIMIT =
      Duration.ofSeconds(
          Long.parseLong(System.getenv().getOrDefault("CASTELLAN_WAIT_SECONDS", "180")));

  private Wait() {}

  /** Up to three minutes, or CASTELLAN_WAIT_SECONDS. An exception counts as "not yet". */
  public static ConditionFactory until(String what) {
    return await(what)
        .atMost(LIMIT)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(300))
        .pollInSameThread()
        .ignoreExceptions();
  }

  /** The result of a Kafka client's call. A failure is thrown as the client's own exception. */
  public static <T> T result(Future<T> future) {
    try {
      return future.get(2, TimeUnit.MINUTES);
    } catch (ExecutionException failure) {
      throw failure.getCause() instanceof RuntimeException cause
          ? cause
          : new IllegalStateException(failure);
    } catch (TimeoutException failure) {
      throw new IllegalStateException(failure);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(interrupted);
    }
  }
}
