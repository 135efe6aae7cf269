package dev.castellan.cli.command;

import dev.castellan.cli.kube.ClusterTarget;
import dev.castellan.cli.kube.TargetResolver;
import dev.castellan.cli.terminal.CommandException;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.cluster.KafkaCluster;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Parameters;

/** A command that takes a cluster's name as its argument, in place of {@code --cluster}. */
abstract class ClusterSubcommand extends Subcommand {
  @Parameters(
      paramLabel = "CLUSTER",
      arity = "0..1",
      description = "NAME or NAMESPACE/NAME. Default: the one that the namespace has, or uses.")
  private @Nullable ClusterRef cluster;

  @Override
  final int run(RootCommand plugin) {
    if (cluster != null) {
      plugin.cluster = cluster;
    }
    return run(plugin, plugin.scope());
  }

  abstract int run(RootCommand plugin, TargetResolver scope);

  static KafkaCluster read(RootCommand plugin, ClusterTarget target) {
    KafkaCluster found =
        plugin
            .client()
            .resources(KafkaCluster.class)
            .inNamespace(target.clusterNamespace())
            .withName(target.clusterName())
            .get();
    if (found == null) {
      throw new CommandException(
          "There is no KafkaCluster " + target + ". List them with: kubectl get ckc -A");
    }
    return found;
  }
}
