package dev.castellan.cli.command;

import dev.castellan.cli.kube.TargetResolver.TopicTarget;
import dev.castellan.cli.terminal.CommandException;
import dev.castellan.core.report.TopicReport;
import dev.castellan.crds.Annotations;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(
    name = "release",
    description = "Lift a deleted topic's tombstone, so that a client may create the name again.")
final class ReleaseCommand extends TopicSubcommand {
  @Override
  int run(RootCommand plugin, TopicTarget topic) {
    String name = topic.topic();
    TopicReport report = plugin.questions().describe(topic.target(), name);
    if (report.purgeAt() != null) {
      throw new CommandException(
          "%s is in its grace period, and has no tombstone yet. Restore it, or purge it first."
              .formatted(name));
    }
    if (report.id() != null) {
      throw new CommandException(name + " exists, so there is no tombstone to lift.");
    }
    new DeletedTopicRequest(plugin, topic.target(), topic.target().namespace(), name)
        .send(Map.of(Annotations.LIFT_TOMBSTONE, "true"));
    plugin.print(
        Map.of("released", name),
        () -> plugin.terminal.line("Released " + name + ". Clients may create it again."));
    return ExitCodes.OK;
  }
}
