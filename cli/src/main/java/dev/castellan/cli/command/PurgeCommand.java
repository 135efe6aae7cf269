package dev.castellan.cli.command;

import dev.castellan.cli.kube.TargetResolver.TopicTarget;
import dev.castellan.cli.terminal.CommandException;
import dev.castellan.core.report.DeletedReport.DeletedTopic;
import dev.castellan.core.report.TopicReport;
import dev.castellan.core.text.NameList;
import dev.castellan.crds.Annotations;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "purge",
    description = "End a deleted topic's grace period now. Its records go for good.")
final class PurgeCommand extends TopicSubcommand {
  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask.")
  private boolean confirmed;

  @Option(
      names = "--force",
      description = "Go ahead even if a client still tries to use the topic.")
  private boolean force;

  @Override
  int run(RootCommand plugin, TopicTarget topic) {
    DeletedTopic deleted = TopicRestorer.of(plugin, topic).deleted();
    String name = deleted.topic().name();
    List<String> groups =
        force
            ? List.of()
            : plugin.questions().describe(topic.target(), name).groups().stream()
                .filter(group -> group.members() > 0)
                .map(TopicReport.Group::name)
                .toList();
    if (!groups.isEmpty()) {
      throw new CommandException(
          "Members of these groups still try to read %s: %s. Stop them, or add --force."
              .formatted(name, NameList.some(groups)));
    }
    String warning = "This discards every record of " + name + " for good.";
    if (!confirmed && !plugin.terminal.confirm(warning, "its name").equals(name)) {
      throw new CommandException("That is not its name. Nothing was changed.");
    }
    new DeletedTopicRequest(plugin, topic.target(), deleted.namespace(), name)
        .send(Annotations.PURGE_CLOSED, deleted.id());
    if (!plugin.await("Purging " + name, () -> !isClosed(plugin, topic, deleted))) {
      throw new CommandException(
          name
              + " is due to be purged, and is still there, closed. A purge waits while the cluster is paused or refuses deletions, or a KafkaTopic asks for the topic. See: kubectl describe ckc");
    }
    if (plugin.questions().describe(topic.target(), name).id() != null) {
      throw new CommandException(
          name
              + " was restored or created again meanwhile. See: kubectl castellan describe "
              + name);
    }
    plugin.print(Map.of("purged", name), () -> plugin.terminal.line("Purged " + name + "."));
    return ExitCodes.OK;
  }

  private static boolean isClosed(RootCommand plugin, TopicTarget topic, DeletedTopic deleted) {
    return plugin.deleted(topic.target()).topics().stream()
        .anyMatch(one -> one.id().equals(deleted.id()));
  }
}
