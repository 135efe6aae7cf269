package dev.castellan.cli.command;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.castellan.cli.kube.Questions;
import dev.castellan.cli.kube.Scope;
import dev.castellan.cli.kube.Target;
import dev.castellan.cli.terminal.CommandException;
import dev.castellan.cli.view.StatusView;
import dev.castellan.cli.view.StatusView.WaitingTopic;
import dev.castellan.core.report.ClusterReport;
import dev.castellan.crds.Condition;
import dev.castellan.crds.query.KafkaQuerySpec.Question;
import dev.castellan.crds.topic.KafkaTopic;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(
    name = "status",
    description =
        "Show nodes, quorum, balance, unhealthy partitions and what the operator waits for. Exits 3 if something is wrong.")
final class StatusCommand extends ClusterSubcommand {
  /** Someone on call should not wait a minute to learn that the operator is down. */
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  /** One cluster's part of the output. */
  record Status(
      boolean healthy, @JsonUnwrapped ClusterReport report, List<WaitingTopic> waitingTopics) {}

  @Override
  int run(Plugin plugin, Scope scope) {
    List<Target> targets = scope.clusters();
    List<KafkaTopic> topics = scope.topics();
    List<Status> all = new ArrayList<>();
    for (Target target : targets) {
      ClusterReport report = report(plugin, target);
      List<WaitingTopic> waiting =
          topics.stream()
              .filter(topic -> belongs(topic, target))
              .flatMap(topic -> waiting(topic).stream())
              .toList();
      all.add(new Status(report.healthy() && waiting.isEmpty(), report, waiting));
    }
    plugin.print(
        Map.of("clusters", all),
        () -> {
          for (int i = 0; i < all.size(); i++) {
            if (i > 0) {
              plugin.terminal.line("");
            }
            StatusView.print(plugin.terminal, all.get(i).report(), all.get(i).waitingTopics());
          }
        });
    return all.stream().allMatch(Status::healthy) ? Exit.OK : Exit.UNHEALTHY;
  }

  /**
   * Falls back on the resource's last status, since this command matters most when little works.
   */
  private static ClusterReport report(Plugin plugin, Target target) {
    try {
      return new Questions(plugin.client(), plugin.waiting(), plugin.timeout(PATIENCE))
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

  private static boolean belongs(KafkaTopic topic, Target cluster) {
    return Scope.targetOf(topic)
        .map(own -> own.cluster().equals(cluster.cluster()))
        .orElse(topic.getMetadata().getNamespace().equals(cluster.clusterNamespace()));
  }

  private static Optional<WaitingTopic> waiting(KafkaTopic topic) {
    String name = topic.getMetadata().getNamespace() + "/" + topic.getMetadata().getName();
    Optional<Condition> ready = Condition.find(topic.status().conditions(), Condition.READY);
    if (ready.isEmpty()) {
      return Optional.of(
          new WaitingTopic(name, "Pending", "The operator has not reported on it yet."));
    }
    return ready
        .filter(condition -> !condition.holds())
        .map(condition -> new WaitingTopic(name, condition.reason(), condition.message()));
  }
}
