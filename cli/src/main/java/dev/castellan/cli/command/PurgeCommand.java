package dev.castellan.cli.command;

import dev.castellan.cli.kube.ClusterTarget;
import dev.castellan.cli.kube.TargetResolver.TopicTarget;
import dev.castellan.cli.terminal.CommandException;
import dev.castellan.core.report.BackupReport;
import dev.castellan.core.report.BackupReport.Archive;
import dev.castellan.core.report.DeletedReport.DeletedTopic;
import dev.castellan.core.report.TopicReport;
import dev.castellan.core.text.NameList;
import dev.castellan.crds.Annotations;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "purge",
    description =
        "End a deleted topic's grace period now. Its records go for good, unless a backup holds them.")
final class PurgeCommand extends TopicSubcommand {
  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask.")
  private boolean confirmed;

  @Option(
      names = "--force",
      description = "Go ahead even if a client still tries to use the topic.")
  private boolean force;

  @Option(
      names = "--with-backup",
      description = "Also erase every backup of a deleted topic of this name, purged or not.")
  private boolean withBackup;

  @Override
  int run(RootCommand plugin, TopicTarget topic) {
    DeletedTopic closed =
        TopicRestorer.find(plugin, topic).map(TopicRestorer::deleted).orElse(null);
    if (closed == null && !withBackup) {
      throw new CommandException(TopicRestorer.notClosed(topic));
    }
    ClusterTarget target = topic.target();
    String name = closed == null ? topic.topic() : closed.topic().name();
    Set<String> archives = withBackup ? archives(plugin, target, name, closed) : Set.of();
    if (closed != null && !force) {
      requireNoReaders(plugin, target, name);
    }
    String warning =
        withBackup
            ? "This discards every record of the deleted topic %s for good, in the backup too (id %s)."
                .formatted(name, String.join(", ", archives))
            : "This discards every record of " + name + " for good, except what a backup holds.";
    if (!confirmed && !plugin.terminal.confirm(warning, "its name").equals(name)) {
      throw new CommandException("That is not its name. Nothing was changed.");
    }

    Map<String, String> request = new HashMap<>();
    if (closed != null) {
      request.put(Annotations.PURGE_CLOSED, closed.id());
    }
    if (withBackup) {
      request.put(Annotations.ERASE_BACKUP, String.join(",", archives));
    }
    String namespace = closed == null ? target.namespace() : closed.namespace();
    new DeletedTopicRequest(plugin, target, namespace, name).send(request);
    if (closed != null) {
      awaitPurge(plugin, target, closed);
    }
    if (withBackup) {
      requireErased(plugin, target, name, archives);
    }
    plugin.print(
        withBackup ? Map.of("purged", name, "erased", archives) : Map.of("purged", name),
        () -> plugin.terminal.line("Purged " + name + (withBackup ? " and its backup." : ".")));
    return ExitCodes.OK;
  }

  /**
   * The ids to erase: every topic of this cluster that had the name, but for one that is open now.
   */
  private static Set<String> archives(
      RootCommand plugin, ClusterTarget target, String name, @Nullable DeletedTopic closed) {
    BackupReport report = plugin.questions().backups(target, name);
    if (!report.enabled()) {
      throw new CommandException(target + " has no spec.backup. Leave out --with-backup.");
    }
    if (!report.problems().isEmpty()) {
      throw new CommandException(
          "Not every backup of %s could be found, so nothing was changed. %s"
              .formatted(name, String.join(" ", report.problems())));
    }
    Set<String> ids = new TreeSet<>();
    report.topics().stream()
        .filter(archive -> archive.clusterId().equals(report.clusterId()))
        .forEach(archive -> ids.add(archive.idInKafka()));
    if (closed != null) {
      ids.add(closed.id());
    } else {
      existingId(plugin, target, name).ifPresent(ids::remove);
    }
    if (ids.isEmpty()) {
      requireNoneElsewhere(report, name);
      throw new CommandException(
          "No deleted topic %s is in its grace period on %s, or in the backup. The backup of a topic that exists is never erased. See: kubectl castellan backups"
              .formatted(name, target));
    }
    return ids;
  }

  /** The operator checks this again, so a question that fails only costs a later message. */
  private static Optional<String> existingId(
      RootCommand plugin, ClusterTarget target, String name) {
    try {
      return Optional.ofNullable(plugin.questions().describe(target, name).id());
    } catch (CommandException unknownTopic) {
      return Optional.empty();
    }
  }

  private static void requireNoReaders(RootCommand plugin, ClusterTarget target, String name) {
    List<String> groups =
        plugin.questions().describe(target, name).groups().stream()
            .filter(group -> group.members() > 0)
            .map(TopicReport.Group::name)
            .toList();
    if (!groups.isEmpty()) {
      throw new CommandException(
          "Members of these groups still try to read %s: %s. Stop them, or add --force."
              .formatted(name, NameList.some(groups)));
    }
  }

  private static void awaitPurge(RootCommand plugin, ClusterTarget target, DeletedTopic closed) {
    String name = closed.topic().name();
    if (!plugin.await("Purging " + name, () -> stillClosed(plugin, target, closed).isEmpty())) {
      throw new CommandException(
          name
              + " is due to be purged, and is still there, closed. "
              + stillClosed(plugin, target, closed)
                  .map(DeletedTopic::waitingForBackup)
                  .map(cause -> "WaitingForBackup: it goes once the backup holds it. " + cause)
                  .orElse(
                      "A purge waits while the cluster is paused or refuses deletions, or a KafkaTopic asks for the topic.")
              + " See: kubectl describe ckc");
    }
    if (plugin.questions().describe(target, name).id() != null) {
      throw new CommandException(
          name
              + " was restored or created again meanwhile. See: kubectl castellan describe "
              + name);
    }
  }

  private static Optional<DeletedTopic> stillClosed(
      RootCommand plugin, ClusterTarget target, DeletedTopic closed) {
    return plugin.deleted(target).topics().stream()
        .filter(one -> one.id().equals(closed.id()))
        .findFirst();
  }

  private static void requireErased(
      RootCommand plugin, ClusterTarget target, String name, Set<String> ids) {
    BackupReport report = plugin.questions().backups(target, name);
    List<String> left =
        report.topics().stream().map(Archive::idInKafka).filter(ids::contains).toList();
    if (!left.isEmpty()) {
      throw new CommandException(
          "The backup still holds %s (id %s): it exists, or belonged to another namespace. Purge it again from the cluster's namespace."
              .formatted(name, String.join(", ", left)));
    }
    requireNoneElsewhere(report, name);
  }

  /** The workers erase only their own cluster's archives, and whoever must erase has to know. */
  private static void requireNoneElsewhere(BackupReport report, String name) {
    List<String> others =
        report.topics().stream()
            .filter(archive -> !archive.clusterId().equals(report.clusterId()))
            .map(one -> "topic id %s of cluster id %s".formatted(one.topicId(), one.clusterId()))
            .toList();
    if (!others.isEmpty()) {
      throw new CommandException(
          "This cluster's backup holds no deleted topic %s now, but the destination still has that name from another cluster: %s. Purge it on that cluster, or if that is lost, delete the objects under that topic id with an S3 tool."
              .formatted(name, NameList.some(others)));
    }
  }
}
