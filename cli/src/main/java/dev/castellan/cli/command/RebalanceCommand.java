package dev.castellan.cli.command;

import dev.castellan.cli.kube.ClusterTarget;
import dev.castellan.cli.kube.TargetResolver;
import dev.castellan.cli.view.RebalanceView;
import dev.castellan.core.report.RebalanceReport;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Condition;
import dev.castellan.crds.query.KafkaQuerySpec.Question;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "rebalance",
    description = "Even out the brokers' disk use, traffic, replicas and leaders.")
final class RebalanceCommand extends ClusterSubcommand {
  @Option(
      names = "--dry-run",
      description =
          "Only show the brokers' load before and after, what would move, and how long it would take. Exits 2 if anything would move.")
  private boolean dryRun;

  @Option(names = "--wait", description = "Return when the last replica has moved.")
  private boolean wait;

  @Override
  int run(RootCommand plugin, TargetResolver scope) {
    ClusterTarget target = scope.cluster();
    if (dryRun) {
      RebalanceReport plan =
          plugin.questions().ask(target, Question.REBALANCE, RebalanceReport.class);
      plugin.print(plan, () -> RebalanceView.print(plugin.terminal, plan));
      return plan.moveCount() + plan.elections() == 0 ? ExitCodes.OK : ExitCodes.CHANGES;
    }
    ClusterAnnotationRequest request =
        ClusterAnnotationRequest.send(plugin, target, Annotations.REBALANCE);
    if (wait) {
      request.await(
          (cluster, progress) -> {
            progress.show(
                Condition.find(cluster.status().conditions(), Condition.RECONCILING)
                    .map(Condition::message)
                    .orElse("Rebalancing"));
            return request.value().equals(Annotations.get(cluster, Annotations.REBALANCE_DONE));
          });
    }
    request.report(wait, "Rebalanced " + target + ".", "Asked for a rebalance of " + target + ".");
    return ExitCodes.OK;
  }
}
