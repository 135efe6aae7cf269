package dev.castellan.cli.command;

import dev.castellan.cli.kube.TargetResolver.TopicTarget;
import dev.castellan.cli.view.TopicView;
import dev.castellan.core.report.TopicReport;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
    name = "who",
    description = "Show who reads a topic, writes it, or keeps trying to bring it back.")
final class WhoCommand extends TopicSubcommand {
  /** The output for programs. */
  record Users(
      String topic,
      List<TopicReport.Group> groups,
      List<TopicReport.Client> clients,
      @Nullable String knownSince,
      List<String> gaps) {}

  @Override
  int run(RootCommand plugin, TopicTarget topic) {
    TopicReport report = plugin.questions().describe(topic.target(), topic.topic());
    plugin.print(
        new Users(
            report.name(), report.groups(), report.clients(), report.knownSince(), report.gaps()),
        () -> new TopicView(plugin.terminal, report, plugin.clock.instant()).who());
    return ExitCodes.OK;
  }
}
