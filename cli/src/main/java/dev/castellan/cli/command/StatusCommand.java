package dev.castellan.cli.command;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.castellan.cli.kube.ClusterTarget;
import dev.castellan.cli.kube.QueryClient;
import dev.castellan.cli.kube.TargetResolver;
import dev.castellan.cli.kube.TopicResourceFinder;
import dev.castellan.cli.terminal.CommandException;
import dev.castellan.cli.terminal.Terminal;
import dev.castellan.cli.terminal.TextStyle;
import dev.castellan.cli.view.BackupView;
import dev.castellan.cli.view.BackupView.Unfinished;
import dev.castellan.cli.view.ConnectView;
import dev.castellan.cli.view.StatusView;
import dev.castellan.core.report.ClusterReport;
import dev.castellan.core.report.ClusterReport.WaitingTopic;
import dev.castellan.core.report.ConnectReport;
import dev.castellan.core.report.ReleasedVolume;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.query.KafkaQuerySpec.Question;
import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.crds.topic.KafkaTopic;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
    name = "status",
    description =
        "Show nodes, quorum, balance, unhealthy partitions, connectors, the backup, restores, released volumes and what the operator waits for. Exits 3 if something is wrong.")
final class StatusCommand extends ClusterSubcommand {
  /** Someone on call should not wait a minute to learn that the operator is down. */
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(20);

  /** One cluster's part of the output. */
  record Status(boolean healthy, @JsonUnwrapped ClusterReport report) {}

  /**
   * The whole output.
   *
   * @param releasedVolumes null if they could not be listed
   */
  record Output(
      List<Status> clusters,
      List<ConnectReport> connect,
      List<Unfinished> restores,
      @Nullable List<ReleasedVolume> releasedVolumes) {}

  @Override
  int run(RootCommand plugin, TargetResolver scope) {
    List<Status> clusters;
    try {
      clusters = clusters(plugin, scope);
    } catch (CommandException noCluster) {
      // After a namespace was deleted, its volumes are all there is to show.
      List<ReleasedVolume> left = releasedVolumes(scope);
      if (left == null || left.isEmpty()) {
        throw noCluster;
      }
      plugin.print(
          new Output(List.of(), List.of(), List.of(), left),
          () -> {
            plugin.terminal.line(TextStyle.BAD, plugin.explain(noCluster));
            StatusView.print(plugin.terminal, left);
          });
      return ExitCodes.UNHEALTHY;
    }
    List<ClusterRef> shown = clusters.stream().map(one -> one.report().cluster()).toList();
    List<ConnectReport> connect = ConnectStatus.of(scope, shown);
    List<Unfinished> restores =
        Unfinished.among(scope.boundTo(shown, KafkaRestore.class, one -> one.status().cluster()));
    Output output = new Output(clusters, connect, restores, releasedVolumes(scope));
    plugin.print(output, () -> print(plugin.terminal, output));
    return clusters.stream().allMatch(Status::healthy)
            && connect.stream().allMatch(ConnectReport::ready)
            && restores.stream().noneMatch(Unfinished::stalled)
        ? ExitCodes.OK
        : ExitCodes.UNHEALTHY;
  }

  private static List<Status> clusters(RootCommand plugin, TargetResolver scope) {
    List<ClusterTarget> targets = scope.clusters();
    List<KafkaTopic> topics = scope.allNamespaces() ? scope.topics() : unreadyCandidates(plugin);
    List<Status> all = new ArrayList<>();
    for (ClusterTarget target : targets) {
      ClusterReport report = report(plugin, target);
      List<WaitingTopic> waiting =
          new ArrayList<>(WaitingTopic.among(topics.stream(), target.cluster()));
      int count = waiting.size();
      // An operator of release 0.1.0 sends no list, and no count.
      if (!scope.allNamespaces() && report.waitingTopicCount() > 0) {
        waiting.addAll(report.waitingTopics());
        count += report.waitingTopicCount();
      }
      ClusterReport whole = report.withWaitingTopics(waiting, count);
      all.add(new Status(whole.healthy(), whole));
    }
    return all;
  }

  private static List<KafkaTopic> unreadyCandidates(RootCommand plugin) {
    return new TopicResourceFinder(plugin.client(), plugin.waiting(), plugin.namespace())
        .unreadyCandidates();
  }

  /** Volumes belong to no namespace, so many who may see a cluster may not list them. */
  private static @Nullable List<ReleasedVolume> releasedVolumes(TargetResolver scope) {
    try {
      return scope.releasedVolumes();
    } catch (KubernetesClientException failure) {
      return null;
    }
  }

  private static void print(Terminal terminal, Output output) {
    for (int i = 0; i < output.clusters().size(); i++) {
      if (i > 0) {
        terminal.line("");
      }
      StatusView.print(terminal, output.clusters().get(i).report());
    }
    ConnectView.print(terminal, output.connect());
    BackupView.unfinished(terminal, output.restores());
    List<ReleasedVolume> volumes = output.releasedVolumes();
    if (volumes == null) {
      terminal.line("");
      terminal.line("Released volumes are not shown, since PersistentVolumes could not be listed.");
    } else {
      StatusView.print(terminal, volumes);
    }
  }

  /**
   * Falls back on the resource's last status, since this command matters most when little works.
   */
  private static ClusterReport report(RootCommand plugin, ClusterTarget target) {
    try {
      return new QueryClient(plugin.client(), plugin.waiting(), plugin.timeout(DEFAULT_TIMEOUT))
          .ask(target, Question.STATUS, ClusterReport.class);
    } catch (CommandException | KubernetesClientException failure) {
      if (!target.namespace().equals(target.clusterNamespace())) {
        throw failure;
      }
      return ClusterReport.fromStatus(
          read(plugin, target),
          List.of("what Kafka holds now; this is the last status. " + plugin.explain(failure)));
    }
  }
}
