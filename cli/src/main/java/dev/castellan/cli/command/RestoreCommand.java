package dev.castellan.cli.command;

import dev.castellan.cli.kube.TargetResolver.TopicTarget;
import dev.castellan.cli.terminal.CommandException;
import dev.castellan.cli.terminal.TextStyle;
import dev.castellan.core.settings.Durations;
import dev.castellan.core.settings.InvalidValueException;
import dev.castellan.crds.restore.KafkaRestoreSpec;
import dev.castellan.crds.topic.KafkaTopic;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "restore",
    description =
        "Bring a topic back with its records and offsets: as it is during its grace period, and otherwise from the backup.")
final class RestoreCommand extends TopicSubcommand {
  @Option(
      names = "--until",
      paramLabel = "TIME",
      description =
          "Restore from the backup up to a time, such as 2030-01-01T12:00:00Z, or 2h for so long ago.")
  private @Nullable String until;

  @Option(
      names = "--as",
      paramLabel = "NAME",
      description = "Restore from the backup into a topic of this name.")
  private @Nullable String as;

  @Option(
      names = "--topic-id",
      paramLabel = "ID",
      description = "Which of the backups of this name to restore, as backups lists them.")
  private @Nullable String topicId;

  @Override
  int run(RootCommand plugin, TopicTarget topic) {
    Optional<TopicRestorer> closed =
        until == null && as == null && topicId == null
            ? TopicRestorer.find(plugin, topic)
            : Optional.empty();
    if (closed.isPresent()) {
      reopen(plugin, closed.get());
    } else {
      String time = until == null ? null : time(until, plugin.clock.instant()).toString();
      var wanted = new KafkaRestoreSpec.Topic(topic.topic(), as, topicId);
      new BackupRestorer(
              plugin,
              topic,
              new KafkaRestoreSpec(
                  topic.target().cluster(), null, null, List.of(wanted), time, null))
          .restore();
    }
    return ExitCodes.OK;
  }

  private static void reopen(RootCommand plugin, TopicRestorer restoration) {
    KafkaTopic restored = restoration.restore();
    plugin.print(
        restored,
        () ->
            plugin.terminal.line(
                TextStyle.GOOD,
                "Restored %s as KafkaTopic %s. If git holds your manifests, put it back there too."
                    .formatted(restored.topicName(), restoration.name())));
  }

  private static Instant time(String text, Instant now) {
    try {
      return text.contains("-")
          ? OffsetDateTime.parse(text).toInstant()
          : now.minus(Durations.parse(text)).truncatedTo(ChronoUnit.SECONDS);
    } catch (DateTimeParseException | InvalidValueException unreadable) {
      throw new CommandException(
          "--until is \"%s\". Give a time with its zone, such as 2030-01-01T12:00:00Z, or how long ago, such as 2h."
              .formatted(text));
    }
  }
}
