package dev.castellan.cli.view;

import dev.castellan.cli.terminal.Table;
import dev.castellan.cli.terminal.Terminal;
import dev.castellan.cli.terminal.TextStyle;
import dev.castellan.core.report.BackupReport;
import dev.castellan.core.report.BackupReport.Archive;
import dev.castellan.crds.Condition;
import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.crds.restore.KafkaRestoreStatus;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a backup holds, and what restores have brought back. */
public final class BackupView {
  private BackupView() {}

  /**
   * A KafkaRestore that has not completed.
   *
   * @param resource as namespace/name
   */
  public record Unfinished(
      String resource, @Nullable Integer percent, boolean stalled, String reason, String message) {
    public static List<Unfinished> among(List<KafkaRestore> restores) {
      return restores.stream()
          .filter(one -> Condition.holding(one.status().conditions(), Condition.READY).isEmpty())
          .map(Unfinished::of)
          .toList();
    }

    private static Unfinished of(KafkaRestore restore) {
      List<Condition> conditions = restore.status().conditions();
      var ready = Condition.find(conditions, Condition.READY);
      return new Unfinished(
          Cache.metaNamespaceKeyFunc(restore),
          restore.status().percent(),
          Condition.holding(conditions, Condition.STALLED).isPresent(),
          ready.map(Condition::reason).orElse("Pending"),
          ready.map(Condition::message).orElse("The operator has not reported on it yet."));
    }
  }

  /** The times are printed as --until takes them. */
  public static void archives(Terminal terminal, List<BackupReport> reports) {
    Table table =
        new Table(
            "CLUSTER", "TOPIC", "ID", "OWNER", "FROM", "UNTIL", "SIZE", "GAPS", "DELETED",
            "SOURCE");
    for (BackupReport report : reports) {
      if (!report.enabled()) {
        terminal.line(DisplayFormat.name(report.cluster()) + " has no spec.backup.");
      }
      report.problems().forEach(problem -> terminal.line(TextStyle.WARNING, problem));
      for (Archive topic : report.topics()) {
        table.add(
            topic.gaps() > 0 || topic.until() == null ? TextStyle.WARNING : TextStyle.PLAIN,
            DisplayFormat.name(report.cluster()),
            topic.topic(),
            topic.topicId(),
            topic.namespace(),
            topic.from(),
            Objects.requireNonNullElse(topic.until(), "incomplete"),
            DisplayFormat.size(topic.bytes()),
            topic.gaps(),
            topic.deleted(),
            topic.cluster() + " " + topic.clusterId());
      }
    }
    table.print(terminal, "There is nothing to restore.");
  }

  /** Prints nothing when there are none. */
  public static void unfinished(Terminal terminal, List<Unfinished> restores) {
    if (restores.isEmpty()) {
      return;
    }
    terminal.section("KafkaRestores that have not completed");
    Table table = new Table("RESOURCE", "PERCENT", "REASON", "MESSAGE");
    for (Unfinished one : restores) {
      table.add(
          one.stalled() ? TextStyle.BAD : TextStyle.WARNING,
          one.resource(),
          one.percent(),
          one.reason(),
          one.message());
    }
    table.print(terminal, "None.");
  }

  public static void completed(Terminal terminal, String target, KafkaRestoreStatus status) {
    terminal.line(
        TextStyle.GOOD,
        "Restored %s into %s, as of %s."
            .formatted(
                DisplayFormat.count(Objects.requireNonNullElse(status.records(), 0L), "record"),
                target,
                status.restoredUntil()));
    Stream.ofNullable(status.groups())
        .flatMap(List::stream)
        .forEach(
            group ->
                terminal.line(
                    group.restored() ? TextStyle.PLAIN : TextStyle.WARNING,
                    group.restored()
                        ? "Group %s goes on where it stood.".formatted(group.name())
                        : "Group %s was not moved: %s".formatted(group.name(), group.message())));
    Stream.ofNullable(status.gaps())
        .flatMap(List::stream)
        .forEach(
            gap ->
                terminal.line(
                    TextStyle.WARNING,
                    "Offsets %d to %d of partition %d were never backed up."
                        .formatted(gap.from(), gap.to() - 1, gap.partition())));
  }
}
