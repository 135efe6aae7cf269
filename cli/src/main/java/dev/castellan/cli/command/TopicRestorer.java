package dev.castellan.cli.command;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.cli.convert.TopicManifests;
import dev.castellan.cli.kube.ClusterTarget;
import dev.castellan.cli.kube.TargetResolver.TopicTarget;
import dev.castellan.cli.manifest.Manifest;
import dev.castellan.cli.terminal.CommandException;
import dev.castellan.core.report.DeletedReport.DeletedTopic;
import dev.castellan.crds.Condition;
import dev.castellan.crds.topic.KafkaTopic;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a deleted topic back by creating its KafkaTopic again, so that it needs the same permission
 * as {@code kubectl apply} and passes the same checks.
 */
record TopicRestorer(RootCommand plugin, ClusterTarget target, DeletedTopic deleted) {

  /** Empty unless the topic is in its grace period. */
  static Optional<TopicRestorer> find(RootCommand plugin, TopicTarget topic) {
    List<DeletedTopic> all = plugin.deleted(topic.target()).topics();
    List<DeletedTopic> byResource =
        all.stream()
            .filter(
                d ->
                    d.resource().equals(topic.topic())
                        && d.namespace().equals(topic.target().namespace()))
            .toList();
    return all.stream()
        .filter(d -> d.topic().name().equals(topic.topic()))
        .findFirst()
        .or(() -> byResource.size() == 1 ? Optional.of(byResource.get(0)) : Optional.empty())
        .map(deleted -> new TopicRestorer(plugin, topic.target(), deleted));
  }

  static String notClosed(TopicTarget topic) {
    return "No topic %s is in its grace period on %s. List those that are with: kubectl castellan deleted"
        .formatted(topic.topic(), topic.target());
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
          "KafkaTopic %s exists. See why it has not restored the topic with: kubectl describe ckt -n %s %s"
              .formatted(name(), deleted.namespace(), deleted.resource()));
    }
    resource.create();
    KafkaTopic restored =
        plugin
            .waiting()
            .until(
                plugin.timeout(),
                progress -> {
                  progress.show("Restoring " + deleted.topic().name());
                  return Optional.ofNullable(resource.get())
                      .filter(now -> isReadyOrStalled(now.status().conditions()));
                })
            .orElseThrow(
                () ->
                    new CommandException(
                        "KafkaTopic %s was created, but is not Ready yet. Follow it with: kubectl get ckt -n %s %s -o wide"
                            .formatted(name(), deleted.namespace(), deleted.resource())));
    Condition stalled =
        Condition.holding(restored.status().conditions(), Condition.STALLED).orElse(null);
    if (stalled != null) {
      throw new CommandException(
          "KafkaTopic %s was created, but is %s: %s"
              .formatted(name(), stalled.reason(), stalled.message()));
    }
    if (!deleted.id().equals(restored.status().topicId())) {
      throw new CommandException(
          "The grace period of %s ended meanwhile, and KafkaTopic %s made a new, empty topic. Delete it if you do not want that."
              .formatted(deleted.topic().name(), name()));
    }
    return restored;
  }

  String name() {
    return deleted.namespace() + "/" + deleted.resource();
  }

  static boolean isReadyOrStalled(@Nullable List<Condition> conditions) {
    return Stream.of(Condition.READY, Condition.STALLED)
        .anyMatch(type -> Condition.holding(conditions, type).isPresent());
  }
}
