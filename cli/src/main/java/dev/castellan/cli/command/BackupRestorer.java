package dev.castellan.cli.command;

import dev.castellan.cli.convert.TopicManifests;
import dev.castellan.cli.kube.ClusterTarget;
import dev.castellan.cli.kube.TargetResolver.TopicTarget;
import dev.castellan.cli.manifest.Manifest;
import dev.castellan.cli.terminal.CommandException;
import dev.castellan.cli.view.BackupView;
import dev.castellan.cli.view.DisplayFormat;
import dev.castellan.core.report.BackupReport;
import dev.castellan.core.report.BackupReport.Archive;
import dev.castellan.core.report.ImportedTopic;
import dev.castellan.core.report.UnmanagedReport;
import dev.castellan.crds.Condition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.query.KafkaQuerySpec.Question;
import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.crds.restore.KafkaRestoreSpec;
import dev.castellan.crds.restore.KafkaRestoreStatus;
import dev.castellan.crds.topic.KafkaTopic;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** Restores one topic from the backup by creating a KafkaRestore, and follows that to its end. */
record BackupRestorer(RootCommand plugin, TopicTarget topic, KafkaRestoreSpec spec) {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofHours(1);

  void restore() {
    List<Archive> archives = archives();
    KafkaRestore wanted = new KafkaRestore();
    String name = "restore-" + UUID.randomUUID().toString().substring(0, 8);
    wanted.setMetadata(new ObjectMetaBuilder().withNamespace(namespace()).withName(name).build());
    wanted.setSpec(spec);
    Resource<KafkaRestore> resource = plugin.client().resource(wanted);
    resource.create();
    plugin.terminal.note("Created KafkaRestore %s/%s.".formatted(namespace(), name));

    KafkaRestore ended = follow(resource, name);
    KafkaRestoreStatus status = ended.status();
    Condition stalled = Condition.holding(status.conditions(), Condition.STALLED).orElse(null);
    if (stalled != null && status.point() == null) {
      // Left there, it would go ahead by itself some day, as when the topic has been deleted.
      resource.delete();
      throw new CommandException(
          "Nothing was restored, and the KafkaRestore is deleted again. " + stalled.message());
    }
    if (stalled != null) {
      throw new CommandException(
          "KafkaRestore %s is stalled: %s It goes on once that is put right. To call it off: kubectl delete ckr -n %s %1$s"
              .formatted(name, stalled.message(), namespace()));
    }
    plugin.print(ended, () -> BackupView.completed(plugin.terminal, target(), status));
    Stream.ofNullable(status.topics())
        .flatMap(List::stream)
        .flatMap(done -> archives.stream().filter(one -> one.topicId().equals(done.topicId())))
        .findFirst()
        .ifPresent(this::manageAgain);
  }

  private List<Archive> archives() {
    BackupReport report = plugin.questions().backups(topic.target(), topic.topic());
    if (!report.enabled() && spec.until() == null && target().equals(topic.topic())) {
      throw new CommandException(
          "The cluster has no spec.backup to restore from. " + TopicRestorer.notClosed(topic));
    }
    if (!report.enabled()) {
      throw new CommandException(
          "--until and --as restore from a backup, and %s has no spec.backup."
              .formatted(topic.target()));
    }
    if (report.topics().isEmpty() && report.problems().isEmpty()) {
      throw new CommandException(
          "The backup of %s has no topic %s for the namespace %s. List what it has with: kubectl castellan backups"
              .formatted(topic.target(), topic.topic(), namespace()));
    }
    return report.topics();
  }

  private KafkaRestore follow(Resource<KafkaRestore> resource, String name) {
    Set<String> noted = new HashSet<>();
    return plugin
        .waiting()
        .until(
            plugin.timeout(DEFAULT_TIMEOUT),
            progress -> {
              KafkaRestore now = resource.get();
              if (now == null) {
                throw new CommandException("KafkaRestore " + name + " was deleted meanwhile.");
              }
              KafkaRestoreStatus status = now.status();
              Optional<Condition> ready = Condition.find(status.conditions(), Condition.READY);
              // A pod that cannot start, or a Kafka that is down, would look like slow progress.
              ready
                  .filter(one -> !one.reason().equals(Reason.RESTORING.text()))
                  .filter(one -> !TopicRestorer.isReadyOrStalled(status.conditions()))
                  .filter(one -> noted.add(one.reason()))
                  .ifPresent(one -> plugin.terminal.note(one.reason() + ": " + one.message()));
              if (status.percent() == null || status.records() == null) {
                progress.show(ready.map(Condition::message).orElse("Waiting for the operator"));
              } else {
                progress.show(
                    DisplayFormat.count(status.records(), "record"), status.percent(), 100);
              }
              return Optional.of(now)
                  .filter(any -> TopicRestorer.isReadyOrStalled(status.conditions()));
            })
        .orElseThrow(
            () ->
                new CommandException(
                    "The restore has not completed yet, and goes on. %sFollow it with: kubectl get ckr -n %s %s -o wide"
                        .formatted(
                            Condition.find(
                                    resource.require().status().conditions(), Condition.READY)
                                .map(ready -> ready.message() + " ")
                                .orElse(""),
                            namespace(),
                            name)));
  }

  /** A topic that had a KafkaTopic gets one again, or nothing would protect it. */
  private void manageAgain(Archive archive) {
    ClusterTarget cluster = topic.target();
    String owner = archive.namespace();
    try {
      Optional<ImportedTopic> unmanaged =
          plugin
              .questions()
              .ask(cluster, Question.UNMANAGED, UnmanagedReport.class)
              .topics()
              .stream()
              .filter(one -> one.name().equals(target()))
              .findFirst();
      if (unmanaged.isEmpty()) {
        return;
      }
      if (owner == null || !target().equals(archive.topic())) {
        plugin.terminal.note(
            "No KafkaTopic manages %s. Get one with: kubectl castellan import".formatted(target()));
        return;
      }
      String name = TopicManifests.resourceName(target());
      var manifest =
          TopicManifests.of(unmanaged.get(), name, owner, cluster.cluster(), plugin.terminal::note);
      plugin.client().resource(Manifest.resource(manifest, KafkaTopic.class)).create();
      plugin.terminal.note(
          "Created KafkaTopic %s/%s. If git holds your manifests, put it back there too."
              .formatted(owner, name));
    } catch (KubernetesClientException | CommandException failure) {
      plugin.terminal.note(
          "No KafkaTopic was created for %s; apply one to manage it. %s"
              .formatted(target(), plugin.explain(failure)));
    }
  }

  private String target() {
    return Objects.requireNonNullElse(spec.topics().get(0).as(), topic.topic());
  }

  private String namespace() {
    return topic.target().namespace();
  }
}
