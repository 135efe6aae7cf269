package dev.castellan.cli.command;

import dev.castellan.cli.kube.TargetResolver.TopicTarget;
import dev.castellan.cli.terminal.TextStyle;
import dev.castellan.crds.topic.KafkaTopic;
import picocli.CommandLine.Command;

@Command(
    name = "restore",
    description =
        "Bring a deleted topic back, with its records and offsets, by creating its KafkaTopic again.")
final class RestoreCommand extends TopicSubcommand {
  @Override
  int run(RootCommand plugin, TopicTarget topic) {
    TopicRestorer restoration = TopicRestorer.of(plugin, topic);
    KafkaTopic restored = restoration.restore();
    plugin.print(
        restored,
        () ->
            plugin.terminal.line(
                TextStyle.GOOD,
                "Restored %s as KafkaTopic %s. If git holds your manifests, put it back there too."
                    .formatted(restored.topicName(), restoration.name())));
    return ExitCodes.OK;
  }
}
