package dev.castellan.cli.command;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.castellan.cli.kube.ClusterTarget;
import dev.castellan.cli.kube.TargetResolver.TopicTarget;
import dev.castellan.cli.terminal.CommandException;
import dev.castellan.cli.view.DisplayFormat;
import dev.castellan.cli.view.TopView;
import dev.castellan.cli.view.TopView.TopicRow;
import dev.castellan.core.report.TopReport;
import dev.castellan.core.report.TopReport.Load;
import dev.castellan.core.report.TopReport.PartitionLoad;
import dev.castellan.crds.query.KafkaQuerySpec;
import dev.castellan.crds.query.KafkaQuerySpec.Question;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "top",
    description = "Show the busiest or largest topics, or one topic's partitions and their skew.")
final class TopCommand extends Subcommand {
  private static final int ROWS = 20;
  private static final Duration REFRESH = Duration.ofSeconds(2);

  @Parameters(
      paramLabel = "TOPIC",
      arity = "0..1",
      description = "The topic's name in Kafka, or its KafkaTopic's. Default: list the topics.")
  private @Nullable String topic;

  @Option(
      names = "--by",
      paramLabel = "in|out|size",
      description = "Sort by bytes in, bytes out or size. Default: in.")
  private SortKey by = SortKey.IN;

  @Option(
      names = "--limit",
      paramLabel = "ROWS",
      description = "How many to show, or 0 for all. Default: 20, and all with -o.")
  private @Nullable Integer limit;

  @Option(
      names = {"-w", "--watch"},
      description = "Refresh every 2s, until interrupted.")
  private boolean watch;

  /** The values of {@code --by}. */
  enum SortKey {
    IN,
    OUT,
    SIZE;

    /** The largest first, and equals by the other figures. */
    Comparator<Load> order() {
      Comparator<Load> in = largestFirst(Load::bytesInPerSecond);
      Comparator<Load> out = largestFirst(Load::bytesOutPerSecond);
      Comparator<Load> size = largestFirst(Load::bytes);
      return switch (this) {
        case IN -> in.thenComparing(out).thenComparing(size);
        case OUT -> out.thenComparing(in).thenComparing(size);
        case SIZE -> size.thenComparing(in).thenComparing(out);
      };
    }

    private static Comparator<Load> largestFirst(Function<Load, @Nullable Long> figure) {
      return Comparator.comparing(figure, Comparator.nullsLast(Comparator.reverseOrder()));
    }
  }

  /** The list, for programs. */
  record Topics(List<TopicRow> topics, List<String> gaps) {}

  /** One topic, for programs. */
  record Partitions(
      @JsonUnwrapped TopicRow topic, List<PartitionLoad> partitions, List<String> gaps) {}

  @Override
  int run(RootCommand plugin) {
    if (limit != null && limit < 0) {
      throw new CommandException("--limit is " + limit + ". Give a number of rows, or 0 for all.");
    }
    Runnable show;
    if (topic == null) {
      List<ClusterTarget> clusters = plugin.scope().clusters();
      show = () -> topics(plugin, clusters);
    } else {
      TopicTarget target = plugin.scope().topic(topic);
      show = () -> partitions(plugin, target);
    }
    show.run();
    // The check flushes, and fails once the reader of a pipe has gone.
    while (watch && !plugin.terminal.out().checkError() && pause()) {
      try {
        show.run();
      } catch (CommandException | KubernetesClientException passing) {
        // People watch during an incident, when the operator or Kafka may be away for a moment.
        plugin.terminal.error(plugin.explain(passing));
      }
    }
    return ExitCodes.OK;
  }

  private void topics(RootCommand plugin, List<ClusterTarget> clusters) {
    List<TopReport> reports = clusters.stream().map(one -> ask(plugin, one, null)).toList();
    List<TopicRow> all =
        reports.stream()
            .flatMap(report -> TopicRow.of(report).stream())
            .sorted(Comparator.comparing(TopicRow::load, by.order()))
            .toList();
    List<TopicRow> shown = first(plugin, all);
    List<String> gaps = DisplayFormat.gapsOf(reports, TopReport::cluster, TopReport::gaps);
    plugin.print(new Topics(shown, gaps), () -> view(plugin).topics(all, shown.size(), gaps));
  }

  private void partitions(RootCommand plugin, TopicTarget target) {
    TopReport report = ask(plugin, target.target(), target.topic());
    List<PartitionLoad> shown =
        first(plugin, report.partitions().stream().sorted(by.order()).toList());
    plugin.print(
        new Partitions(TopicRow.of(report).get(0), shown, report.gaps()),
        () -> view(plugin).partitions(report, shown));
  }

  private TopView view(RootCommand plugin) {
    TopView view = new TopView(plugin.terminal);
    if (watch) {
      view.startRefresh(plugin.clock.instant());
    }
    return view;
  }

  private <T> List<T> first(RootCommand plugin, List<T> rows) {
    int most = limit != null ? limit : plugin.output == null ? ROWS : 0;
    return most == 0 || rows.size() <= most ? rows : rows.subList(0, most);
  }

  private static TopReport ask(RootCommand plugin, ClusterTarget target, @Nullable String topic) {
    return plugin
        .questions()
        .ask(
            target.namespace(),
            KafkaQuerySpec.about(target.cluster(), Question.TOP, topic),
            TopReport.class);
  }

  /** False when interrupted. */
  private static boolean pause() {
    try {
      Thread.sleep(REFRESH.toMillis());
      return true;
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
