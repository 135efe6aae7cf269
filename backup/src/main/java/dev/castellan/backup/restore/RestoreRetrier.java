package dev.castellan.backup.restore;

import dev.castellan.backup.archive.DamagedArchiveException;
import dev.castellan.backup.store.StoreException;
import dev.castellan.core.restore.RestoreException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats a step until it succeeds, and meanwhile shows why it fails. */
record RestoreRetrier(ProgressTracker progress) {
  private static final Logger LOG = LoggerFactory.getLogger(RestoreRetrier.class);
  private static final long FIRST_PAUSE_MILLIS = 50;
  private static final long LONGEST_PAUSE_MILLIS = 1_000;
  private static final long LONGEST_STALLED_PAUSE_MILLIS = 30_000;

  /** Leaders move, and brokers learn of a new topic and its marker with a delay. */
  private static final Duration KAFKA_SETTLING = Duration.ofSeconds(5);

  /** Throws only CancellationException, once the thread is interrupted. */
  <T> T untilDone(Supplier<T> step) {
    return repeat(step, failure -> true);
  }

  /** Lets any other failure through. */
  void whileKafkaFails(Runnable step) {
    repeat(
        () -> {
          step.run();
          return step;
        },
        KafkaException.class::isInstance);
  }

  <T> T repeat(Supplier<T> step, Predicate<RuntimeException> repeated) {
    long firstFailure = 0;
    long pause = FIRST_PAUSE_MILLIS;
    for (int failures = 0; ; failures++) {
      long began = System.nanoTime();
      try {
        T result = step.get();
        if (failures > 0) {
          progress.recovered();
        }
        return result;
      } catch (RuntimeException failure) {
        if (Thread.currentThread().isInterrupted()) {
          throw new CancellationException("The process is stopping.");
        }
        if (!repeated.test(failure)) {
          throw failure;
        }
        firstFailure = failures == 0 ? began : firstFailure;
        boolean shown =
            !(failure instanceof KafkaException)
                || System.nanoTime() - firstFailure > KAFKA_SETTLING.toNanos();
        boolean stalled = shown && needsPerson(failure);
        if (shown) {
          show(failure, stalled);
        }
        pause = Math.min(2 * pause, stalled ? LONGEST_STALLED_PAUSE_MILLIS : LONGEST_PAUSE_MILLIS);
        sleep(pause);
      }
    }
  }

  private void show(RuntimeException failure, boolean stalled) {
    String message = explain(failure);
    if (!message.equals(progress.report().error())) {
      LOG.warn("{}", message);
      LOG.debug("The failure in full", failure);
    }
    progress.failed(message, stalled);
  }

  private static boolean needsPerson(RuntimeException failure) {
    if (failure instanceof RestoreException known) {
      return known.isStalled();
    }
    return failure instanceof StoreException store
        ? store.refused()
        : !(failure instanceof RetriableException);
  }

  private static String explain(RuntimeException failure) {
    String message = Objects.toString(failure.getMessage(), failure.toString());
    if (failure instanceof KafkaException) {
      Throwable cause = failure.getCause();
      return "A call to Kafka failed: " + message + (cause == null ? "" : " (" + cause + ")");
    }
    return failure instanceof RestoreException
            || failure instanceof StoreException
            || failure instanceof DamagedArchiveException
            || failure instanceof IllegalArgumentException
        ? message
        : "The restore failed: " + failure;
  }

  private static void sleep(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The process is stopping.");
    }
  }
}
