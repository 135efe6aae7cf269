package dev.castellan.broker.tools;

import dev.castellan.core.launch.ToolAddresses;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A tool's command line as it was typed, and what it lacks to connect. */
record ToolCommand(KafkaTool tool, List<String> arguments) {
  private static final String SERVER = "bootstrap-server";
  private static final String CONTROLLER = "bootstrap-controller";

  /** Kafka's parsers take one dash or two, any start of a name, and a value after "=". */
  private static final Pattern OPTION = Pattern.compile("--?([a-z][a-z.-]*)(?:=(.*))?");

  /** The one-letter options of kafka-cluster.sh, whose value may follow with no space. */
  private static final Pattern SHORT_OPTION = Pattern.compile("-([bCc])=?(.+)?");

  /** A client setting, as the value of --command-property or of its older names. */
  private static final Pattern SETTING = Pattern.compile("(?:--[a-z-]+=)?([a-z][a-z.]*)=(.*)");

  /** kafka-e2e-latency.sh also takes an address and four more values with no option names. */
  private static final int UNNAMED_VALUES = 5;

  private record Given(String name, String value) {}

  /**
   * The arguments with the cluster's address, unless they have one, and with the administrator's
   * settings. They stay as they are if they bring settings of their own, or lead anywhere else than
   * to the cluster's internal listeners.
   */
  List<String> asAdministrator(ToolAddresses cluster, String settingsFile) {
    if (!tool.connects() || asksForHelp() || bringsCredentials()) {
      return arguments;
    }
    if (tool == KafkaTool.E2E_LATENCY && !arguments.get(0).startsWith("-")) {
      return arguments.size() == UNNAMED_VALUES && cluster.areInternal(arguments.get(0))
          ? join(arguments, List.of(settingsFile))
          : arguments;
    }
    List<String> addresses = addresses();
    if (!addresses.stream().allMatch(cluster::areInternal)) {
      return arguments;
    }
    List<String> added = new ArrayList<>(List.of("--command-config", settingsFile));
    if (addresses.isEmpty()) {
      // The controllers describe the quorum while no broker serves.
      added.addAll(
          tool == KafkaTool.METADATA_QUORUM
              ? List.of("--" + CONTROLLER, cluster.controllers())
              : List.of("--" + SERVER, cluster.brokers()));
    }
    // Only kafka-cluster.sh takes them after its subcommand.
    return tool == KafkaTool.CLUSTER ? join(arguments, added) : join(added, arguments);
  }

  private boolean asksForHelp() {
    return arguments.isEmpty()
        ? !tool.needsOnlyAnAddress()
        : arguments.contains("--help") || arguments.contains("-h");
  }

  private boolean bringsCredentials() {
    return tool.configOptions().stream().flatMap(this::valuesOfOption).findAny().isPresent()
        || valuesOfSetting("security.protocol").findAny().isPresent();
  }

  private List<String> addresses() {
    return Stream.of(
            valuesOfOption(SERVER),
            valuesOfOption(CONTROLLER),
            valuesOfSetting("bootstrap.servers"))
        .flatMap(values -> values)
        .toList();
  }

  private Stream<String> valuesOfOption(String name) {
    return options().stream().filter(given -> name.startsWith(given.name())).map(Given::value);
  }

  private Stream<String> valuesOfSetting(String key) {
    return arguments.stream()
        .map(SETTING::matcher)
        .filter(setting -> setting.matches() && setting.group(1).equals(key))
        .map(setting -> setting.group(2));
  }

  private List<Given> options() {
    List<Given> options = new ArrayList<>();
    for (int i = 0; i < arguments.size(); i++) {
      Matcher option = SHORT_OPTION.matcher(arguments.get(i));
      if (tool != KafkaTool.CLUSTER || !option.matches()) {
        option = OPTION.matcher(arguments.get(i));
      }
      if (option.matches()) {
        String name = option.group(1).equals("C") ? CONTROLLER : option.group(1);
        String next = i + 1 < arguments.size() ? arguments.get(i + 1) : "";
        options.add(new Given(name, option.group(2) == null ? next : option.group(2)));
      }
    }
    return options;
  }

  private static List<String> join(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
