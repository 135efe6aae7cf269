package dev.castellan.cli.command;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.cli.convert.TopicManifests;
import dev.castellan.cli.kube.ClusterTarget;
import dev.castellan.cli.kube.TargetResolver.TopicTarget;
import dev.castellan.cli.manifest.Manifest;
import dev.castellan.cli.terminal.CommandException;
import dev.castellan.core.report.DeletedReport;
import dev.castellan.core.report.DeletedReport.DeletedTopic;
import dev.castellan.crds.Condition;
import dev.castellan.crds.query.KafkaQuerySpec.Question;
import dev.castellan.crds.topic.KafkaTopic;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Takes a deleted topic back by creating its KafkaTopic again, so that it needs the same permission
 * as {@code kubectl apply} and passes the same checks.
 */
record TopicRestorer(RootCommand plugin, ClusterTarget target, DeletedTopic deleted) {

  static TopicRestorer of(RootCommand plugin, TopicTarget topic) {
    List<DeletedTopic> all =
        plugin.questions().ask(topic.target(), Question.DELETED, DeletedReport.class).topics();
    List<DeletedTopic> byResource =
        all.stream()
            .filter(
                d ->
                    d.resource().equals(topic.topic())
                        && d.namespace().equals(topic.target().namespace()))
            .toList();
    DeletedTopic deleted =
        all.stream()
            .filter(d -> d.topic().name().equals(topic.topic()))
            .findFirst()
            .or(() -> byResource.size() == 1 ? Optional.of(byResource.get(0)) : Optional.empty())
            .orElseThrow(
                () ->
                    new CommandException(
                        "No topic "
                            + topic.topic()
                            + " is in its grace period on "
                            + topic.target()
                            + ". List those that are with: kubectl castellan deleted"));
    return new TopicRestorer(plugin, topic.target(), deleted);
  }

  /** Returns the resource once it owns the topic again. */
  KafkaTopic restore() {
    ObjectNode manifest =
        TopicManifests.of(
            deleted.topic(),
            deleted.resource(),
            deleted.namespace(),
            target.cluster(),
            plugin.terminal::note);
    KafkaTopic wanted = Manifest.resource(manifest, KafkaTopic.class);

    var resource = plugin.client().resource(wanted);
    if (resource.get() != null) {
      throw new CommandException(
          "KafkaTopic "
              + name()
              + " exists. See why it has not restored the topic with: kubectl describe ckt -n "
              + deleted.namespace()
              + " "
              + deleted.resource());
    }
    resource.create();
    KafkaTopic restored =
        plugin
            .waiting()
            .until(
                plugin.timeout(),
                progress -> {
                  progress.show("Restoring " + deleted.topic().name());
                  return Optional.ofNullable(resource.get()).filter(TopicRestorer::settled);
                })
            .orElseThrow(
                () ->
                    new CommandException(
                        "KafkaTopic "
                            + name()
                            + " was created, but is not Ready yet. Follow it with: kubectl get ckt -n "
                            + deleted.namespace()
                            + " "
                            + deleted.resource()
                            + " -o wide"));
    Condition stalled =
        Condition.holding(restored.status().conditions(), Condition.STALLED).orElse(null);
    if (stalled != null) {
      throw new CommandException(
          "KafkaTopic %s was created, but is %s: %s"
              .formatted(name(), stalled.reason(), stalled.message()));
    }
    if (!deleted.id().equals(restored.status().topicId())) {
      throw new CommandException(
          "The grace period of "
              + deleted.topic().name()
              + " ended meanwhile, and KafkaTopic "
              + name()
              + " made a new, empty topic. Delete it if you do not want that.");
    }
    return restored;
  }

  String name() {
    return deleted.namespace() + "/" + deleted.resource();
  }

  private static boolean settled(KafkaTopic topic) {
    return Stream.of(Condition.READY, Condition.STALLED)
        .anyMatch(type -> Condition.holding(topic.status().conditions(), type).isPresent());
  }
}
