package dev.castellan.cli.command;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.castellan.cli.kube.ClusterTarget;
import dev.castellan.cli.view.DisplayFormat;
import dev.castellan.cli.view.GroupsView;
import dev.castellan.cli.view.GroupsView.ListedGroup;
import dev.castellan.core.report.GroupsReport;
import dev.castellan.crds.query.KafkaQuerySpec;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "groups",
    description = "List the groups, the furthest behind first, or show one in full.")
final class GroupsCommand extends Subcommand {
  enum Order {
    RECORDS,
    TIME
  }

  @Parameters(
      paramLabel = "NAME",
      arity = "0..1",
      description = "A group, to show its partitions and members.")
  private @Nullable String name;

  @Option(
      names = "--sort-by",
      paramLabel = "records|time",
      description = "Which lag orders the list. Default: records.")
  private Order order = Order.RECORDS;

  /** A list, for programs. */
  record Groups(List<ListedGroup> groups, List<String> gaps) {}

  /** One group, for programs. */
  record Described(@JsonUnwrapped ListedGroup group, List<String> gaps) {}

  @Override
  int run(RootCommand plugin) {
    GroupsView view = new GroupsView(plugin.terminal, plugin.clock.instant());
    if (name == null) {
      List<GroupsReport> reports =
          plugin.scope().clusters().stream().map(target -> ask(plugin, target)).toList();
      List<ListedGroup> groups =
          reports.stream()
              .flatMap(all -> all.groups().stream().map(one -> new ListedGroup(all.cluster(), one)))
              .sorted(
                  Comparator.comparing(
                      ListedGroup::group,
                      order == Order.TIME ? GroupsReport.BY_TIME : GroupsReport.BY_RECORDS))
              .toList();
      List<String> gaps = DisplayFormat.gapsOf(reports, GroupsReport::cluster, GroupsReport::gaps);
      plugin.print(new Groups(groups, gaps), () -> view.list(groups, reports.size() > 1, gaps));
    } else {
      GroupsReport report = ask(plugin, plugin.scope().cluster());
      var group = new ListedGroup(report.cluster(), report.groups().get(0));
      plugin.print(new Described(group, report.gaps()), () -> view.describe(group, report.gaps()));
    }
    return ExitCodes.OK;
  }

  private GroupsReport ask(RootCommand plugin, ClusterTarget target) {
    return plugin
        .questions()
        .ask(target.namespace(), KafkaQuerySpec.groups(target.cluster(), name), GroupsReport.class);
  }
}
