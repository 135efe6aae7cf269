package dev.castellan.operator.cluster.resources;

import dev.castellan.core.cluster.NodeResources;
import dev.castellan.core.launch.PodLayout;
import io.fabric8.kubernetes.api.model.EnvVar;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The defaults of Kafka's JVM. They go in a flags file, the only source that every variable of a
 * user's overrides.
 *
 * @param env the container's variables, with the user's
 */
record JvmFlags(NodeResources resources, List<EnvVar> env) {
  static final String FILE = "jvm-flags";

  /** The one that users are least likely to want comes first. */
  private static final List<String> VARIABLES =
      List.of("_JAVA_OPTIONS", "JDK_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS");

  private static final List<String> ALWAYS =
      List.of(
          // G1 also below 2 CPUs or 2 GiB. UseG1GC would clash with a user's own collector.
          "+AlwaysActAsServerClassMachine",
          "+ExitOnOutOfMemoryError",
          // Ten times the defaults, at which the optimising compiler spends seconds on code that
          // only a start runs.
          "Tier4InvocationThreshold=50000",
          "Tier4MinInvocationThreshold=6000",
          "Tier4CompileThreshold=150000",
          "Tier4BackEdgeThreshold=400000",
          "MaxRAMPercentage=50");

  String text() {
    List<String> flags = new ArrayList<>(ALWAYS);
    // It would also cap a user's own MaxRAMPercentage, though not -Xmx.
    if (env.stream()
        .filter(variable -> VARIABLES.contains(variable.getName()))
        .noneMatch(variable -> String.valueOf(variable.getValue()).contains("-XX:MaxRAM"))) {
      flags.add("ErgoHeapSizeLimit=" + resources.maxHeapBytes());
    } else if (resources.memoryLimit().isEmpty()) {
      // Or their percentage would be of the whole Node.
      flags.add("MaxRAM=" + 2 * resources.heapBytes());
    }
    if (resources.memoryLimit().isEmpty()) {
      // Of the Node's memory. On a large one, the default would start with the whole heap.
      flags.add("InitialRAMPercentage=0.1");
    }
    return String.join("\n", flags) + "\n";
  }

  /** Names the file, in a variable that the user has left free. */
  Optional<EnvVar> variable() {
    return VARIABLES.stream()
        .filter(name -> env.stream().noneMatch(variable -> name.equals(variable.getName())))
        .findFirst()
        .map(name -> new EnvVar(name, "-XX:Flags=" + PodLayout.POD_DIR + "/" + FILE, null));
  }
}
