package dev.castellan.bench;

import dev.castellan.e2e.harness.Pods;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** A process on the node, and what the kernel has charged it. */
record NodeProcess(long pid) {
  private static final double TICKS_PER_SECOND = 100;

  static NodeProcess of(Pod pod) {
    return new NodeProcess(Pods.process(pod).orElseThrow());
  }

  /** One of Kubernetes' own programs. */
  static NodeProcess named(String program) {
    return new NodeProcess(Pods.controlPlane(program));
  }

  double cpuSeconds() {
    String[] afterName = statAfterName();
    return (Long.parseLong(afterName[11]) + Long.parseLong(afterName[12])) / TICKS_PER_SECOND;
  }

  /** The JDK's own figure can be off by a second. */
  Instant started() {
    double uptime = Double.parseDouble(read(Path.of("/proc/uptime")).split(" ", 2)[0]);
    double age = uptime - Long.parseLong(statAfterName()[19]) / TICKS_PER_SECOND;
    return Instant.now().minusMillis(Math.round(age * 1000));
  }

  /** The CPU time of each thread but the JIT compiler's, in nanoseconds, by thread id. */
  Map<String, Long> workingThreads() {
    Map<String, Long> nanos = new HashMap<>();
    try (Stream<Path> threads = Files.list(file("task"))) {
      for (Path thread : threads.toList()) {
        try {
          if (!Files.readString(thread.resolve("comm")).contains("Compiler")) {
            nanos.put(
                thread.getFileName().toString(),
                Long.parseLong(Files.readString(thread.resolve("schedstat")).split(" ")[0]));
          }
        } catch (IOException failure) {
          if (Files.exists(thread)) {
            throw failure;
          }
        }
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return nanos;
  }

  /** The most that it has ever had resident. */
  double peakResidentMib() {
    return read(file("status"))
        .lines()
        .filter(line -> line.startsWith("VmHWM:"))
        .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024.0)
        .findFirst()
        .orElseThrow();
  }

  private String[] statAfterName() {
    String stat = read(file("stat"));
    return stat.substring(stat.lastIndexOf(')') + 2).split(" ");
  }

  private Path file(String name) {
    return Path.of("/proc", Long.toString(pid), name);
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
