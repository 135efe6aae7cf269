package dev.castellan.cli.command;

import dev.castellan.cli.kube.ClusterTarget;
import dev.castellan.cli.kube.TargetResolver;
import dev.castellan.cli.view.PlanView;
import dev.castellan.core.report.RebalanceReport;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Condition;
import dev.castellan.crds.query.KafkaQuerySpec.Question;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "rebalance", description = "Even out a cluster's replicas and leaders.")
final class RebalanceCommand extends ClusterSubcommand {
  @Option(
      names = "--dry-run",
      description = "Only show what would move. Exits 2 if anything would.")
  private boolean dryRun;

  @Option(names = "--wait", description = "Return when the last replica has moved.")
  private boolean wait;

  @Override
  int run(RootCommand plugin, TargetResolver scope) {
    ClusterTarget target = scope.cluster();
    if (dryRun) {
      RebalanceReport plan =
          plugin.questions().ask(target, Question.REBALANCE, RebalanceReport.class);
      plugin.print(plan, () -> PlanView.print(plugin.terminal, plan));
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
