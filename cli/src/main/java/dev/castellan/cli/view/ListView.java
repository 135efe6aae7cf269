package dev.castellan.cli.view;

import dev.castellan.cli.terminal.Table;
import dev.castellan.cli.terminal.Terminal;
import dev.castellan.cli.terminal.TextStyle;
import dev.castellan.core.report.DeletedReport;
import dev.castellan.core.report.DeletedReport.DeletedTopic;
import dev.castellan.core.report.UsageReport;
import dev.castellan.core.report.UsageReport.Usage;
import dev.castellan.core.settings.Durations;
import dev.castellan.crds.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Lists of topics across clusters. */
public final class ListView {
  private ListView() {}

  /**
   * Topics with no known use since the cutoff, with those set apart that were not watched that
   * long.
   */
  public static void unused(
      Terminal terminal,
      List<UsageReport> reports,
      List<String> gaps,
      Instant cutoff,
      Instant now) {
    String period = Durations.format(Duration.between(cutoff, now));
    Table table =
        new Table(
            "CLUSTER",
            "TOPIC",
            "OWNER",
            "SIZE",
            "LAST READ",
            "LAST WRITE",
            "KNOWN FROM",
            "VERDICT");
    long unsure = 0;
    DisplayFormat.gaps(terminal, gaps);
    for (UsageReport report : reports) {
      for (Usage topic : report.topics()) {
        boolean sure = topic.watchedSince(cutoff);
        unsure += sure ? 0 : 1;
        table.add(
            sure ? TextStyle.PLAIN : TextStyle.WARNING,
            DisplayFormat.name(report.cluster()),
            topic.topic(),
            topic.owner(),
            DisplayFormat.size(topic.bytes()),
            DisplayFormat.when(topic.lastRead(), now),
            DisplayFormat.when(topic.lastWrite(), now),
            DisplayFormat.when(topic.knownSince(), now),
            sure ? "unused" : "cannot tell");
      }
    }
    table.print(terminal, "Every topic was used within " + period + ".");
    if (unsure > 0) {
      terminal.line("");
      terminal.line(
          "For %s no use is known, but the record does not reach back %s."
              .formatted(DisplayFormat.count(unsure, "topic"), period));
    }
  }

  public static void deleted(Terminal terminal, List<DeletedReport> reports, Instant now) {
    Table table = new Table("CLUSTER", "TOPIC", "RESOURCE", "SIZE", "DELETED", "PURGE");
    for (DeletedReport report : reports) {
      for (DeletedTopic topic : report.topics()) {
        table.add(
            TextStyle.PLAIN,
            DisplayFormat.name(report.cluster()),
            topic.topic().name(),
            topic.namespace() + "/" + topic.resource(),
            DisplayFormat.size(topic.bytes()),
            DisplayFormat.when(topic.deletedAt(), now),
            topic.waitingForBackup() == null
                ? DisplayFormat.when(topic.purgeAt(), now)
                : Reason.WAITING_FOR_BACKUP.text());
      }
    }
    table.print(terminal, "No topic is in its grace period.");
  }
}
