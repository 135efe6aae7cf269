package dev.castellan.cli.command;

import dev.castellan.cli.view.BackupView;
import dev.castellan.core.report.BackupReport;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "backups",
    description = "List the topics that the backup can restore, and from when to when.")
final class BackupsCommand extends Subcommand {
  @Parameters(
      paramLabel = "TOPIC",
      arity = "0..1",
      description = "The topic's name in Kafka, or its KafkaTopic's. Default: all.")
  private @Nullable String topic;

  @Override
  int run(RootCommand plugin) {
    List<BackupReport> reports;
    if (topic == null) {
      reports =
          plugin.scope().clusters().stream()
              .map(target -> plugin.questions().backups(target, null))
              .toList();
    } else {
      var one = plugin.scope().topic(topic);
      reports = List.of(plugin.questions().backups(one.target(), one.topic()));
    }
    plugin.print(Map.of("clusters", reports), () -> BackupView.archives(plugin.terminal, reports));
    return ExitCodes.OK;
  }
}
