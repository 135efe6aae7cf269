package dev.castellan.core.metrics;

import static dev.castellan.core.metrics.Metric.counter;
import static dev.castellan.core.metrics.Metric.gauge;

import java.util.List;

/** What every process exports about itself. */
final class JvmMetrics {
  private static final String SYSTEM = "java.lang:type=OperatingSystem";

  static final List<Metric> ALL =
      List.of(
          gauge("jvm_heap_used_bytes", "java.lang:type=Memory", "Heap in use.")
              .from("HeapMemoryUsage.used"),
          gauge("jvm_heap_max_bytes", "java.lang:type=Memory", "The heap's limit.")
              .from("HeapMemoryUsage.max"),
          counter(
                  "jvm_gc_seconds_total",
                  "java.lang:type=GarbageCollector,*",
                  "Time spent collecting garbage.")
              .from("CollectionTime")
              .times(1e-3),
          counter("process_cpu_seconds_total", SYSTEM, "CPU time used.")
              .from("ProcessCpuTime")
              .times(1e-9),
          gauge("process_open_fds", SYSTEM, "Open files.").from("OpenFileDescriptorCount"),
          gauge("process_max_fds", SYSTEM, "The limit on open files.")
              .from("MaxFileDescriptorCount"));

  private JvmMetrics() {}
}
