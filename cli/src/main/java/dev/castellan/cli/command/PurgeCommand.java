package dev.castellan.cli.command;

import dev.castellan.cli.kube.Scope.TopicTarget;
import dev.castellan.cli.terminal.CommandException;
import dev.castellan.cli.terminal.Terminal;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Condition;
import dev.castellan.crds.topic.KafkaTopic;
import java.util.Map;
import java.util.Optional;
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

  /**
   * A query may not change Kafka, so this takes the topic back and deletes it with no grace period.
   */
  @Override
  int run(Plugin plugin, TopicTarget topic) {
    Restoration restoration = Restoration.of(plugin, topic);
    String name = restoration.deleted().topic().name();
    confirm(plugin.terminal, name);
    KafkaTopic restored =
        restoration.restore(
            force
                ? Map.of(Annotations.PURGE, "true", Annotations.FORCE_DELETE, "true")
                : Map.of(Annotations.PURGE, "true"));
    var resource = plugin.client().resource(restored);
    resource.delete();
    Optional<Boolean> gone =
        plugin
            .waiting()
            .until(
                plugin.timeout(),
                progress -> {
                  progress.show("Purging " + name);
                  return resource.get() == null ? Optional.of(true) : Optional.empty();
                });
    KafkaTopic left = gone.isPresent() ? null : resource.get();
    if (left != null) {
      throw new CommandException(
          "The purge still waits, as the deletion of KafkaTopic "
              + restoration.name()
              + ", and the topic is open to clients meanwhile. "
              + Condition.find(left.status().conditions(), Condition.READY)
                  .map(ready -> ready.reason() + ": " + ready.message())
                  .orElse(""));
    }
    plugin.print(Map.of("purged", name), () -> plugin.terminal.line("Purged " + name + "."));
    return Exit.OK;
  }

  private void confirm(Terminal terminal, String name) {
    if (confirmed) {
      return;
    }
    if (!terminal.interactive()) {
      throw new CommandException(
          "This discards every record of " + name + " for good. Add --yes to go ahead.");
    }
    if (!terminal
        .ask("This discards every record of " + name + " for good. Type its name to go ahead: ")
        .equals(name)) {
      throw new CommandException("That is not its name. Nothing was changed.");
    }
  }
}
