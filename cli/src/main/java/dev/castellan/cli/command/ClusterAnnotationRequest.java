package dev.castellan.cli.command;

import dev.castellan.cli.kube.ClusterTarget;
import dev.castellan.cli.terminal.CommandException;
import dev.castellan.cli.terminal.ProgressBar;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Condition;
import dev.castellan.crds.cluster.KafkaCluster;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;

/** A request to a cluster through one of its annotations, and the wait for the work to end. */
record ClusterAnnotationRequest(
    RootCommand plugin, ClusterTarget target, String annotation, String value) {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofHours(1);

  /** The output for programs. */
  record Outcome(ClusterRef cluster, String annotation, String value, boolean finished) {}

  /** Sets the annotation to a new value. */
  static ClusterAnnotationRequest send(
      RootCommand plugin, ClusterTarget target, String annotation) {
    KafkaCluster cluster = ClusterSubcommand.read(plugin, target);
    if (cluster.spec().external() != null) {
      throw new CommandException(
          target
              + " is an external cluster, whose nodes Castellan does not run. Ask whoever does.");
    }
    if (Annotations.isTrue(cluster, Annotations.PAUSED)) {
      throw new CommandException(
          target + " is paused. Remove the annotation " + Annotations.PAUSED + " first.");
    }
    String value = plugin.clock.instant().truncatedTo(ChronoUnit.MILLIS).toString();
    plugin.annotate(cluster, annotation, value);
    return new ClusterAnnotationRequest(plugin, target, annotation, value);
  }

  /** Returns once the cluster is Ready and passes the check, which also draws the progress. */
  void await(BiPredicate<KafkaCluster, ProgressBar> finished) {
    Optional<Condition> end =
        plugin
            .waiting()
            .until(
                plugin.timeout(DEFAULT_TIMEOUT), progress -> readyAndFinished(finished, progress));
    if (end.isEmpty()) {
      throw new CommandException(
          "The work on "
              + target
              + " goes on, but --timeout is up. Follow it with: kubectl castellan status");
    }
  }

  private Optional<Condition> readyAndFinished(
      BiPredicate<KafkaCluster, ProgressBar> finished, ProgressBar progress) {
    KafkaCluster cluster = ClusterSubcommand.read(plugin, target);
    List<Condition> conditions = cluster.status().conditions();
    Condition stalled = Condition.holding(conditions, Condition.STALLED).orElse(null);
    if (stalled != null) {
      throw new CommandException(target + " is " + stalled.reason() + ": " + stalled.message());
    }
    return finished.test(cluster, progress)
        ? Condition.holding(conditions, Condition.READY)
        : Optional.empty();
  }

  void report(boolean finished, String whenFinished, String whenStarted) {
    plugin.print(
        new Outcome(target.cluster(), annotation, value, finished),
        () ->
            plugin.terminal.line(
                finished
                    ? whenFinished
                    : whenStarted + " Follow it with: kubectl castellan status"));
  }
}
