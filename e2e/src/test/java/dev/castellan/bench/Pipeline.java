package dev.castellan.bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Builds stages that all run at once. Each hands a topic's name to the next as soon as it is done
 * with it.
 */
final class Pipeline {
  private static final int IN_FLIGHT = 32;
  private static final int MAX_BATCH = 2_000;

  /** Each request costs Kafka a commit, however little it holds, so the floor gathers a burst. */
  private static final Duration LINGER = Duration.ofMillis(500);

  private final CompletableFuture<Void> failure = new CompletableFuture<>();
  private volatile int burst = 1;

  /** Fails with the first stage that does, and otherwise never completes. */
  CompletableFuture<Void> failure() {
    return failure;
  }

  /** A gathering stage waits for more, unless it has the last topic of a burst. */
  void expectBurstsOf(int topics) {
    burst = topics;
  }

  /** A stage of one call per topic. */
  Consumer<String> each(Consumer<String> call, Consumer<String> next) {
    ExecutorService threads = Executors.newFixedThreadPool(IN_FLIGHT);
    return name ->
        threads.execute(
            () -> {
              try {
                call.accept(name);
                next.accept(name);
              } catch (RuntimeException failed) {
                failure.completeExceptionally(failed);
              }
            });
  }

  /** A stage of one call for all that has arrived. */
  Consumer<String> batched(Consumer<List<String>> call, Consumer<String> next) {
    return batched(false, call, next);
  }

  /** Like {@link #batched}, but lingers. */
  Consumer<String> gathering(Consumer<List<String>> call, Consumer<String> next) {
    return batched(true, call, next);
  }

  private Consumer<String> batched(
      boolean lingers, Consumer<List<String>> call, Consumer<String> next) {
    BlockingQueue<String> arrived = new LinkedBlockingQueue<>();
    new Thread(
            () -> {
              try {
                int taken = 0;
                while (true) {
                  List<String> batch = new ArrayList<>(List.of(arrived.take()));
                  if (lingers) {
                    gather(arrived, batch, Math.min(burst - taken, MAX_BATCH));
                  }
                  arrived.drainTo(batch, MAX_BATCH - batch.size());
                  taken = (taken + batch.size()) % burst;
                  call.accept(batch);
                  batch.forEach(next);
                }
              } catch (InterruptedException | RuntimeException failed) {
                failure.completeExceptionally(failed);
              }
            })
        .start();
    return arrived::add;
  }

  private void gather(BlockingQueue<String> arrived, List<String> batch, int most)
      throws InterruptedException {
    long end = System.nanoTime() + LINGER.toNanos();
    while (batch.size() < most) {
      String name = arrived.poll(end - System.nanoTime(), TimeUnit.NANOSECONDS);
      if (name == null) {
        return;
      }
      batch.add(name);
    }
  }
}
