package dev.castellan.broker.testing;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.Consumer;

/** Keeps a consumer polling until it is closed. Closing rethrows whatever a poll threw. */
public final class Polling implements AutoCloseable {
  private final Consumer<String, String> consumer;
  private final List<String> values = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Void> done;
  private volatile boolean closed;

  /** The consumer must be subscribed or assigned. */
  public Polling(Consumer<String, String> consumer) {
    this.consumer = consumer;
    done = CompletableFuture.runAsync(this::poll, task -> new Thread(task, "polling").start());
  }

  public List<String> values() {
    return values;
  }

  private void poll() {
    try (consumer) {
      while (!closed) {
        consumer.poll(Duration.ofMillis(200)).forEach(record -> values.add(record.value()));
      }
    }
  }

  @Override
  public void close() {
    closed = true;
    done.orTimeout(90, TimeUnit.SECONDS).join();
  }
}
