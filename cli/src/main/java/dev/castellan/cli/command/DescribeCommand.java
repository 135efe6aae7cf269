package dev.castellan.cli.command;

import dev.castellan.cli.kube.TargetResolver.TopicTarget;
import dev.castellan.cli.view.TopicView;
import dev.castellan.core.report.TopicReport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "describe",
    description = "Show a topic's partitions, settings, groups and recent clients.")
final class DescribeCommand extends TopicSubcommand {
  @Option(
      names = "--all-settings",
      description = "Also list the settings that are at Kafka's default.")
  private boolean allSettings;

  @Override
  int run(RootCommand plugin, TopicTarget topic) {
    TopicReport report = plugin.questions().describe(topic.target(), topic.topic());
    plugin.print(
        report,
        () -> new TopicView(plugin.terminal, report, plugin.clock.instant()).describe(allSettings));
    return ExitCodes.OK;
  }
}
