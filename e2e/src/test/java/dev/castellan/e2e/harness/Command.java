package dev.castellan.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A program's run. The working directory is the project's root. */
public record Command(int exitCode, String out, String err) {
  private static final Duration LIMIT = Duration.ofMinutes(5);

  /** Runs a program that must succeed, and returns its standard output. */
  public static String run(String... words) {
    return attempt("", words).require();
  }

  /** Runs a program that may fail. */
  public static Command attempt(String input, String... words) {
    try {
      Path files = Files.createTempDirectory("command");
      Path in = Files.writeString(files.resolve("in"), input);
      Path out = files.resolve("out");
      Path err = files.resolve("err");
      Process process =
          new ProcessBuilder(words)
              .redirectInput(in.toFile())
              .redirectOutput(out.toFile())
              .redirectError(err.toFile())
              .start();
      if (!process.waitFor(LIMIT.toSeconds(), TimeUnit.SECONDS)) {
        process.destroyForcibly();
        throw new AssertionError("Did not end: " + String.join(" ", words) + "\n" + text(err));
      }
      Command command = new Command(process.exitValue(), text(out), text(err));
      for (Path file : List.of(in, out, err, files)) {
        Files.delete(file);
      }
      return command;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new AssertionError(interrupted);
    }
  }

  private static String text(Path file) throws IOException {
    return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
  }

  /** The standard output of a run that must have succeeded. */
  public String require() {
    assertThat(exitCode).as("exit code; the output was:%n%s%n%s", out, err).isZero();
    return out;
  }

  /** Both outputs. */
  public String all() {
    return out + err;
  }

  static String[] words(List<String> first, String... rest) {
    return Stream.concat(first.stream(), Stream.of(rest)).toArray(String[]::new);
  }
}
