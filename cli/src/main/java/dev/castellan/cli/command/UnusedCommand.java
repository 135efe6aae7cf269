package dev.castellan.cli.command;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.castellan.cli.kube.ClusterTarget;
import dev.castellan.cli.view.DisplayFormat;
import dev.castellan.cli.view.ListView;
import dev.castellan.core.report.UsageReport;
import dev.castellan.core.report.UsageReport.Usage;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.query.KafkaQuerySpec.Question;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "unused",
    description = "List the topics that nobody has read or written, the largest first.")
final class UnusedCommand extends Subcommand {
  @Option(
      names = "--for",
      paramLabel = "DURATION",
      description = "How long they have been idle. Default: 30d.")
  private Duration period = Duration.ofDays(30);

  /** A topic in the output for programs; it is {@code certain} if watched for the whole period. */
  record Unused(ClusterRef cluster, @JsonUnwrapped Usage usage, boolean certain) {}

  @Override
  int run(RootCommand plugin) {
    Instant now = plugin.clock.instant();
    Instant cutoff = now.minus(period);
    List<UsageReport> reports = new ArrayList<>();
    List<Unused> unused = new ArrayList<>();
    for (ClusterTarget target : plugin.scope().clusters()) {
      UsageReport all = plugin.questions().ask(target, Question.USAGE, UsageReport.class);
      List<Usage> idle =
          all.topics().stream()
              .filter(topic -> !topic.usedSince(cutoff))
              .sorted(
                  Comparator.comparingLong(topic -> -Objects.requireNonNullElse(topic.bytes(), 0L)))
              .toList();
      reports.add(new UsageReport(all.cluster(), idle, all.gaps()));
      idle.forEach(
          topic -> unused.add(new Unused(all.cluster(), topic, topic.watchedSince(cutoff))));
    }
    List<String> gaps = DisplayFormat.gapsOf(reports, UsageReport::cluster, UsageReport::gaps);
    plugin.print(
        new TreeMap<>(Map.of("topics", unused, "gaps", gaps)),
        () -> ListView.unused(plugin.terminal, reports, gaps, cutoff, now));
    return ExitCodes.OK;
  }
}
