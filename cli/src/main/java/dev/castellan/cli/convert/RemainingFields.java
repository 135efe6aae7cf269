package dev.castellan.cli.convert;

import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Writes a note for each field that no converter took. An unknown one may matter to clients. */
final class RemainingFields {
  private record Rule(Pattern path, String why) {
    Rule(String path, String why) {
      this(Pattern.compile("spec\\.(.*\\.)?(" + path + ")"), why);
    }
  }

  private static final List<Rule> UNSEEN_BY_CLIENTS =
      List.of(
          new Rule("entityOperator|topicOperator", "the operator itself manages topics and users."),
          new Rule(
              "metrics|metricsConfig|kafkaExporter|jmxOptions|jmxTrans",
              "metrics are built in, under other names."),
          new Rule("cruiseControl", "use kubectl castellan rebalance."),
          new Rule("(liveness|readiness)Probe", "the operator has its own probes."),
          new Rule("securityContext", "the operator sets the one that its image needs."),
          new Rule("deleteClaim", "claims and volumes are kept until you delete them."),
          new Rule("autoRestart", "what fails is always restarted."),
          new Rule("listOffsets|alterOffsets", "use kubectl castellan offsets."),
          new Rule("(cluster|clients)Ca\\.\\w+", "see spec.certificates."),
          new Rule(
              "(kafka|zookeeper)\\.(image|metadataVersion|brokerRackInitImage)|clientRackInitImage|tlsSidecar|zookeeper\\.\\w+",
              "Castellan runs its own images, with no ZooKeeper."),
          new Rule(
              "logging|jvmOptions\\..*|tracing|rack|storage\\..*|useServiceDnsDomain|finalizers|createBootstrapService|allocateLoadBalancerNodePorts"
                  + "|template\\.(?!secret$)\\w+(\\.\\w+)?",
              "Castellan has no such field or value."));

  private RemainingFields() {}

  static void note(StrimziField field) {
    NavigableSet<String> taken = field.source().taken;
    String path = field.path();
    if (!field.exists() || taken.contains(path)) {
      return;
    }
    boolean partlyTaken =
        Stream.of(".", "[")
            .map(separator -> path + separator)
            .anyMatch(start -> Objects.toString(taken.ceiling(start), "").startsWith(start));
    Optional<Rule> rule =
        UNSEEN_BY_CLIENTS.stream().filter(one -> one.path().matcher(path).matches()).findFirst();
    if (rule.isPresent() && !partlyTaken) {
      field.leaveOut(rule.get().why());
    } else if (field.node().isObject() || partlyTaken) {
      field.entries().values().forEach(RemainingFields::note);
      field.items().forEach(RemainingFields::note);
    } else {
      field.unsupported("Castellan has no such field or value.");
    }
  }
}
