package dev.castellan.cli.view;

import dev.castellan.cli.terminal.Table;
import dev.castellan.cli.terminal.Terminal;
import dev.castellan.cli.terminal.TextStyle;
import dev.castellan.core.report.ClusterReport;
import dev.castellan.core.report.ClusterReport.Load;
import dev.castellan.core.report.ReleasedVolume;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Condition;
import dev.castellan.crds.cluster.BackupStatus;
import dev.castellan.crds.cluster.KafkaClusterStatus.Node;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** A cluster on one screen. */
public final class StatusView {
  private static final int MOST_TOPICS = 20;

  private StatusView() {}

  public static void print(Terminal terminal, ClusterReport report) {
    Optional<Condition> ready = Condition.find(report.conditions(), Condition.READY);
    boolean isReady = ready.filter(Condition::holds).isPresent();
    terminal.line(
        isReady ? TextStyle.GOOD : TextStyle.BAD,
        "Cluster %s%s: %s"
            .formatted(
                DisplayFormat.name(report.cluster()),
                report.version() == null ? "" : " (Kafka " + report.version() + ")",
                isReady
                    ? "Ready"
                    : ready
                        .map(c -> c.reason() + ". " + c.message())
                        .orElse("The operator has not reported on it yet.")));
    report.conditions().stream()
        .filter(
            c ->
                c.holds()
                    && !List.of(
                            Condition.READY,
                            Condition.RECONCILING,
                            Condition.STALLED,
                            BackupStatus.BACKED_UP)
                        .contains(c.type()))
        .forEach(c -> terminal.line(TextStyle.WARNING, c.type() + ": " + c.message()));
    Condition.find(report.conditions(), BackupStatus.BACKED_UP)
        .ifPresent(
            c ->
                terminal.line(
                    c.holds() ? TextStyle.PLAIN : TextStyle.BAD,
                    "Backup: " + c.reason() + ". " + c.message()));
    var restart = report.pendingRestart();
    if (restart != null) {
      terminal.line(
          "Waiting for the maintenance window (%s) to restart: %s"
              .formatted(
                  Objects.requireNonNullElse(restart.nextWindow(), "invalid"),
                  String.join(", ", restart.pods())));
    }
    DisplayFormat.gaps(terminal, report.gaps());
    terminal.line("");
    nodes(report).print(terminal, "No node is known.");
    balance(terminal, report.brokers());
    if (!report.brokers().isEmpty()) {
      partitions(terminal, report);
    }
    waiting(terminal, report);
  }

  /** Prints nothing when there are none. */
  public static void print(Terminal terminal, List<ReleasedVolume> volumes) {
    if (volumes.isEmpty()) {
      return;
    }
    terminal.section("Released volumes");
    Table table =
        new Table("VOLUME", "CLUSTER", "CLUSTER ID", "CLAIM", "SIZE", "RELEASED", "REUSE");
    for (ReleasedVolume volume : volumes) {
      table.add(
          TextStyle.PLAIN,
          volume.name(),
          DisplayFormat.name(volume.cluster()),
          volume.clusterId(),
          volume.claim(),
          volume.size(),
          volume.releasedAt(),
          volume.reuse());
    }
    table.print(terminal, "None.");
    terminal.line(
        "Those with REUSE true go back to their cluster when it is applied again. To delete one and its disk, which destroys its records:");
    terminal.line(
        "  kubectl patch pv VOLUME -p '{\"spec\":{\"persistentVolumeReclaimPolicy\":\"Delete\"}}'");
  }

  private static Table nodes(ClusterReport report) {
    Map<Integer, Node> nodes =
        report.nodes().stream().collect(Collectors.toMap(Node::id, node -> node));
    Map<Integer, Load> loads =
        report.brokers().stream().collect(Collectors.toMap(Load::id, load -> load));
    SortedSet<Integer> ids = new TreeSet<>(nodes.keySet());
    ids.addAll(loads.keySet());
    report.quorum().forEach(voter -> ids.add(voter.id()));
    Table table =
        new Table("NODE", "POD", "ROLES", "RACK", "READY", "QUORUM", "REPLICAS", "LEADERS", "SIZE");
    for (int id : ids) {
      Optional<Node> node = Optional.ofNullable(nodes.get(id));
      Optional<Load> load = Optional.ofNullable(loads.get(id));
      Boolean ready = load.map(Load::alive).or(() -> node.map(Node::ready)).orElse(null);
      table.add(
          Boolean.FALSE.equals(ready) ? TextStyle.BAD : TextStyle.PLAIN,
          id,
          node.map(Node::pod).orElse(null),
          node.map(
                  n ->
                      n.roles().stream().map(role -> role.name().toLowerCase(Locale.ROOT)).toList())
              .orElse(null),
          node.map(Node::rack).orElse(null),
          ready,
          vote(report, id, node.map(Node::voter).orElse(false)),
          load.map(Load::replicas).orElse(null),
          load.map(Load::leaders).orElse(null),
          DisplayFormat.size(load.map(Load::bytes).orElse(null)));
    }
    return table;
  }

  private static String vote(ClusterReport report, int id, boolean votesByStatus) {
    if (Objects.equals(report.activeController(), id)) {
      return "active controller";
    }
    return report.quorum().stream()
        .filter(voter -> voter.id() == id)
        .findFirst()
        .map(voter -> "voter, lag " + voter.lag())
        .orElse(votesByStatus ? "voter" : "");
  }

  private static void balance(Terminal terminal, List<Load> brokers) {
    if (brokers.size() > 1) {
      var replicas = brokers.stream().mapToInt(Load::replicas).summaryStatistics();
      var leaders = brokers.stream().mapToInt(Load::leaders).summaryStatistics();
      terminal.line("");
      terminal.line(
          "Balance: %d to %d replicas and %d to %d leaders per broker."
              .formatted(replicas.getMin(), replicas.getMax(), leaders.getMin(), leaders.getMax()));
    }
  }

  private static void partitions(Terminal terminal, ClusterReport report) {
    terminal.section("Unhealthy partitions");
    Table table = new Table("TOPIC", "PARTITION", "PROBLEM", "REPLICAS", "ISR");
    for (ClusterReport.UnhealthyPartition p : report.unhealthy()) {
      table.add(TextStyle.BAD, p.topic(), p.partition(), p.problem(), p.replicas(), p.isr());
    }
    table.print(terminal, "None.");
    DisplayFormat.more(terminal, report.unhealthyCount() - report.unhealthy().size());
  }

  private static void waiting(Terminal terminal, ClusterReport report) {
    if (report.hold() != null) {
      terminal.section("Held deletions");
      terminal.line(TextStyle.WARNING, String.join(", ", report.hold().topics()));
      terminal.line(
          "Annotate the cluster with %s=%s to delete them, or %s=%2$s to keep them."
              .formatted(Annotations.DELETE_HELD, report.hold().id(), Annotations.KEEP_HELD));
    }
    terminal.section("KafkaTopics that are not Ready");
    Table table = new Table("RESOURCE", "REASON", "MESSAGE");
    report.waitingTopics().stream()
        .limit(MOST_TOPICS)
        .forEach(
            topic ->
                table.add(TextStyle.WARNING, topic.resource(), topic.reason(), topic.message()));
    table.print(terminal, "None.");
    DisplayFormat.more(terminal, report.waitingTopicCount() - MOST_TOPICS);
  }
}
