package dev.castellan.e2e.deletion;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.castellan.e2e.harness.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** A client in a process of its own, which runs until it is closed. */
final class Program implements AutoCloseable {
  /** Writes a record to each topic named on its input, and is idle in between. */
  private static final String LIBRDKAFKA_PRODUCER =
      """
      import sys
      from confluent_kafka import Producer
      producer = Producer({"bootstrap.servers": sys.argv[1], "client.id": sys.argv[2],
                           "topic.metadata.refresh.interval.ms": 1000, "log_level": 0})
      for line in sys.stdin:
          producer.produce(line.strip(), b"librdkafka",
                           on_delivery=lambda error, sent: print(error or "wrote " + sent.topic(), flush=True))
          producer.flush()
      """;

  private final Process process;
  private final List<String> output = new CopyOnWriteArrayList<>();

  Program(String... words) {
    try {
      process = new ProcessBuilder(words).redirectErrorStream(true).start();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    Thread reader = new Thread(() -> process.inputReader().lines().forEach(output::add));
    reader.setDaemon(true);
    reader.setUncaughtExceptionHandler((thread, closed) -> output.add(closed.toString()));
    reader.start();
  }

  static Program librdkafkaProducer(String bootstrap, String clientId) {
    return new Program("/usr/bin/python3", "-c", LIBRDKAFKA_PRODUCER, bootstrap, clientId);
  }

  /** Has a {@link #librdkafkaProducer} write, and waits for the acknowledgement. */
  void writeTo(String topic) {
    say(topic);
    awaitOutput("wrote " + topic);
  }

  void say(String line) {
    try {
      process.getOutputStream().write((line + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException failure) {
      throw new UncheckedIOException(String.join("\n", output), failure);
    }
  }

  void awaitOutput(String line) {
    Wait.until("the line " + line).until(() -> output, lines -> lines.contains(line));
  }

  /** A program in a pod ends with its input; any other gets SIGTERM. */
  @Override
  public void close() throws IOException, InterruptedException {
    process.getOutputStream().close();
    if (!process.info().command().orElse("").endsWith("kubectl")) {
      process.destroy();
    }
    // librdkafka can hang on its last commit when the topic is gone.
    if (!process.waitFor(10, TimeUnit.SECONDS)) {
      process.destroyForcibly().waitFor();
    }
  }
}
