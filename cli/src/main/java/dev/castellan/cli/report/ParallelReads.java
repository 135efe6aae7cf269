package dev.castellan.cli.report;

import dev.castellan.cli.terminal.CommandException;
import dev.castellan.core.settings.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Runs a report's reads side by side. One that fails or outlasts the deadline holds up no other.
 */
final class ParallelReads implements AutoCloseable {
  private static final int THREADS = 8;

  private record Read(String what, Future<?> result) {}

  private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
  private final List<Read> started = new ArrayList<>();
  private final Duration timeout;
  private final long deadline;
  private final Function<Exception, String> explain;
  private final BiConsumer<String, String> onFailure;

  /**
   * @param onFailure takes what was to be read, and the cause
   */
  ParallelReads(
      Duration timeout, Function<Exception, String> explain, BiConsumer<String, String> onFailure) {
    this.timeout = timeout;
    this.explain = explain;
    this.onFailure = onFailure;
    deadline = System.nanoTime() + TimeUnit.NANOSECONDS.convert(timeout);
  }

  void start(String what, Runnable read) {
    started.add(new Read(what, threads.submit(read)));
  }

  /** Waits for those that were started. */
  void await() {
    for (Read read : started) {
      try {
        read.result().get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      } catch (ExecutionException failure) {
        onFailure.accept(
            read.what(), explain.apply(failure.getCause() instanceof Exception e ? e : failure));
      } catch (TimeoutException late) {
        read.result().cancel(true);
        onFailure.accept(
            read.what(), "No answer within " + Durations.format(timeout) + ". Raise --timeout.");
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new CommandException("Interrupted.");
      }
    }
    started.clear();
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
