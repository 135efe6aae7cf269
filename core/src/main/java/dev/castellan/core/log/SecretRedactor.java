package dev.castellan.core.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Keeps the values of spec.configFrom out of a pod's log and termination message. Kafka hides them,
 * but a plugin that rejects one usually quotes it.
 */
public final class SecretRedactor {
  /** Hiding a shorter text wherever it stands would garble the log, and show what it is. */
  public static final int SHORTEST = 4;

  private volatile List<String> secrets = List.of();

  public SecretRedactor(List<String> values) {
    add(values);
  }

  /** Each line of a value is hidden by itself, since the log is written line by line. */
  public synchronized void add(List<String> values) {
    secrets =
        Stream.concat(secrets.stream(), values.stream().flatMap(String::lines).map(String::strip))
            .filter(line -> line.length() >= SHORTEST)
            .distinct()
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
  }

  public String redact(String text) {
    return secrets.stream().reduce(text, (rest, secret) -> rest.replace(secret, "[hidden]"));
  }

  public PrintStream redact(PrintStream target) {
    return new PrintStream(new Lines(target), true, UTF_8);
  }

  private final class Lines extends OutputStream {
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private final PrintStream target;

    Lines(PrintStream target) {
      this.target = target;
    }

    @Override
    public void write(int next) {
      line.write(next);
      if (next == '\n') {
        target.writeBytes(redact(line.toString(UTF_8)).getBytes(UTF_8));
        target.flush();
        line.reset();
      }
    }
  }
}
