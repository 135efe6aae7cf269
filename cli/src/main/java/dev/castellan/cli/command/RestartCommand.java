package dev.castellan.cli.command;

import dev.castellan.cli.kube.ClusterTarget;
import dev.castellan.cli.kube.TargetResolver;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Labels;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "restart",
    description = "Restart a cluster's nodes, one at a time and only when that is safe.")
final class RestartCommand extends ClusterSubcommand {
  @Option(
      names = "--wait",
      description = "Return when every node is back. Needs permission to list pods.")
  private boolean wait;

  @Override
  int run(RootCommand plugin, TargetResolver scope) {
    ClusterTarget target = scope.cluster();
    Set<String> old =
        wait
            ? pods(plugin, target).stream()
                .map(pod -> pod.getMetadata().getUid())
                .collect(Collectors.toSet())
            : Set.of();
    ClusterAnnotationRequest request =
        ClusterAnnotationRequest.send(plugin, target, Annotations.RESTART);
    if (wait) {
      request.await(
          (cluster, progress) -> {
            List<Pod> pods = pods(plugin, target);
            long back =
                pods.stream()
                    .filter(
                        pod ->
                            !old.contains(pod.getMetadata().getUid()) && Readiness.isPodReady(pod))
                    .count();
            progress.show("nodes restarted", back, old.size());
            return back > 0 && back == pods.size();
          });
    }
    request.report(
        wait, "Restarted " + target + ".", "Asked for a rolling restart of " + target + ".");
    return ExitCodes.OK;
  }

  private static List<Pod> pods(RootCommand plugin, ClusterTarget target) {
    return plugin
        .client()
        .pods()
        .inNamespace(target.clusterNamespace())
        .withLabel(Labels.CLUSTER, target.clusterName())
        .withLabel(Labels.POOL)
        .list()
        .getItems();
  }
}
