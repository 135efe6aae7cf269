package dev.castellan.cli.command;

import dev.castellan.cli.view.ListView;
import dev.castellan.core.report.DeletedReport;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(name = "deleted", description = "List the deleted topics that can still be restored.")
final class DeletedCommand extends Subcommand {
  @Override
  int run(RootCommand plugin) {
    List<DeletedReport> reports = plugin.scope().clusters().stream().map(plugin::deleted).toList();
    plugin.print(
        Map.of("clusters", reports),
        () -> ListView.deleted(plugin.terminal, reports, plugin.clock.instant()));
    return ExitCodes.OK;
  }
}
