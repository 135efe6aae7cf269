package dev.castellan.bench;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.stream.Collectors;

/** Prints what a step took, beside the CPU time that each process spent meanwhile. */
final class CpuReport {
  private final Map<String, NodeProcess> processes = new LinkedHashMap<>();

  CpuReport(NodeProcess operator) {
    processes.put("operator", operator);
    processes.put("API server", NodeProcess.named("kube-apiserver"));
    processes.put("controllers", NodeProcess.named("kube-controller-manager"));
    processes.put("etcd", NodeProcess.named("etcd"));
    processes.put("bench", new NodeProcess(ProcessHandle.current().pid()));
  }

  CpuReport with(String name, NodeProcess process) {
    processes.put(name, process);
    return this;
  }

  /** The work returns the seconds that it took. */
  double of(String what, DoubleSupplier work) {
    Map<NodeProcess, Double> before =
        processes.values().stream()
            .collect(Collectors.toMap(process -> process, NodeProcess::cpuSeconds));
    double seconds = work.getAsDouble();
    Figures.say(
        "       %-24s %7.2f s; CPU seconds: %s",
        what,
        seconds,
        processes.entrySet().stream()
            .map(
                named ->
                    "%s %.1f"
                        .formatted(
                            named.getKey(),
                            named.getValue().cpuSeconds() - before.get(named.getValue())))
            .collect(Collectors.joining(", ")));
    return seconds;
  }
}
