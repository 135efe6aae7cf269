package dev.castellan.cli.view;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.castellan.cli.terminal.Table;
import dev.castellan.cli.terminal.Terminal;
import dev.castellan.cli.terminal.TextStyle;
import dev.castellan.core.report.PartitionSkew;
import dev.castellan.core.report.TopReport;
import dev.castellan.core.report.TopReport.Load;
import dev.castellan.core.report.TopReport.PartitionLoad;
import dev.castellan.core.report.TopReport.TopicLoad;
import dev.castellan.crds.ClusterRef;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The traffic and size of topics, or of one topic's partitions. */
public record TopView(Terminal terminal) {
  private static final String CLEAR_SCREEN = "\u001b[H\u001b[2J";
  private static final int MOST_NAMED_PARTITIONS = 5;

  /** A topic in a list that may span clusters. */
  public record TopicRow(ClusterRef cluster, @JsonUnwrapped TopicLoad load) {
    public static List<TopicRow> of(TopReport report) {
      return report.topics().stream().map(topic -> new TopicRow(report.cluster(), topic)).toList();
    }
  }

  /** Replaces the last refresh on a terminal, and follows it in a pipe. */
  public void startRefresh(Instant now) {
    terminal.out().print(terminal.interactive() ? CLEAR_SCREEN : System.lineSeparator());
    terminal.line(TextStyle.HEADING, now.truncatedTo(ChronoUnit.SECONDS).toString());
  }

  /** Lists the first topics, and sums all of them. */
  public void topics(List<TopicRow> all, int shown, List<String> gaps) {
    Table table = new Table("CLUSTER", "TOPIC", "IN", "OUT", "SIZE", "SKEW");
    for (TopicRow row : all.subList(0, shown)) {
      TopicLoad topic = row.load();
      table.add(
          topic.skew().isEmpty() ? TextStyle.PLAIN : TextStyle.WARNING,
          DisplayFormat.name(row.cluster()),
          topic.topic(),
          rate(topic.bytesInPerSecond()),
          rate(topic.bytesOutPerSecond()),
          DisplayFormat.size(topic.bytes()),
          topic.skew().stream().map(TopView::column).toList());
    }
    table.print(terminal, "There are no topics.");
    DisplayFormat.more(terminal, all.size() - shown);
    if (!all.isEmpty()) {
      terminal.line("");
      terminal.line(
          DisplayFormat.count(all.size(), "topic")
              + ": "
              + totals(all.stream().map(TopicRow::load).toList()));
    }
    DisplayFormat.gaps(terminal, gaps);
  }

  public void partitions(TopReport report, List<PartitionLoad> shown) {
    TopicLoad topic = report.topics().get(0);
    terminal.line(
        TextStyle.HEADING,
        "Topic %s on %s, over the last %ds"
            .formatted(topic.topic(), DisplayFormat.name(report.cluster()), topic.seconds()));
    terminal.line(
        DisplayFormat.count(report.partitions().size(), "partition")
            + ": "
            + totals(report.topics()));
    terminal.line("");
    boolean estimated =
        report.partitions().size() > 1
            && Objects.requireNonNullElse(topic.bytesOutPerSecond(), 0L) > 0;
    Table table = new Table("PARTITION", "LEADER", "IN", "OUT", "SIZE", "SKEW");
    for (PartitionLoad partition : shown) {
      List<String> skew =
          topic.skew().stream()
              .filter(one -> one.partitions().contains(partition.partition()))
              .map(TopView::column)
              .toList();
      String out = rate(partition.bytesOutPerSecond());
      table.add(
          skew.isEmpty() ? TextStyle.PLAIN : TextStyle.WARNING,
          partition.partition(),
          partition.leader(),
          rate(partition.bytesInPerSecond()),
          estimated && out != null ? "~" + out : out,
          DisplayFormat.size(partition.bytes()),
          skew);
    }
    table.print(terminal, "It has no partitions.");
    DisplayFormat.more(terminal, report.partitions().size() - shown.size());
    if (estimated) {
      terminal.line("~ is an estimate: Kafka counts bytes out by topic and broker.");
    }
    if (!topic.skew().isEmpty()) {
      terminal.line("");
      topic.skew().forEach(skew -> terminal.line(TextStyle.WARNING, sentence(skew)));
      terminal.line("Look at the producers' keys: records with one key go to one partition.");
    }
    DisplayFormat.gaps(terminal, report.gaps());
  }

  private static String totals(List<TopicLoad> topics) {
    return "in %s, out %s, size %s."
        .formatted(
            orUnknown(rate(Load.sum(topics, Load::bytesInPerSecond))),
            orUnknown(rate(Load.sum(topics, Load::bytesOutPerSecond))),
            orUnknown(DisplayFormat.size(Load.sum(topics, Load::bytes))));
  }

  private static String sentence(PartitionSkew skew) {
    List<Integer> ids = skew.partitions();
    String subject;
    if (ids.size() == 1) {
      subject = "partition " + ids.get(0) + " has";
    } else if (ids.size() <= MOST_NAMED_PARTITIONS) {
      subject =
          ids.stream()
              .map(String::valueOf)
              .collect(Collectors.joining(", ", "partitions ", " have"));
    } else {
      subject = ids.size() + " partitions have";
    }
    return "Skew: %s %d%% of the %s, where %d%% would be even."
        .formatted(
            subject,
            skew.percent(),
            skew.of() == PartitionSkew.Measure.IN ? "bytes in" : "size",
            skew.evenPercent());
  }

  private static String column(PartitionSkew skew) {
    return skew.of() == PartitionSkew.Measure.IN ? "in" : "size";
  }

  private static @Nullable String rate(@Nullable Long bytesPerSecond) {
    return bytesPerSecond == null ? null : DisplayFormat.size(bytesPerSecond) + "/s";
  }

  private static String orUnknown(@Nullable String figure) {
    return Objects.requireNonNullElse(figure, "not known");
  }
}
