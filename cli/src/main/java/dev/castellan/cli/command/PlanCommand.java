package dev.castellan.cli.command;

import dev.castellan.cli.kube.TargetResolver.TopicTarget;
import dev.castellan.cli.manifest.Lint;
import dev.castellan.cli.manifest.LintFinding;
import dev.castellan.cli.manifest.Manifest;
import dev.castellan.cli.manifest.ManifestFiles;
import dev.castellan.cli.terminal.CommandException;
import dev.castellan.cli.view.PlanView;
import dev.castellan.cli.view.TopicView;
import dev.castellan.core.report.PlanReport;
import dev.castellan.core.report.PlanReport.Step;
import dev.castellan.core.report.TopicReport;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "plan",
    description =
        "Show what applying KafkaTopics and KafkaClusters, or deleting a topic, would do in Kafka. Exits 0 for no change, 2 for changes, 1 for errors.")
final class PlanCommand extends Subcommand {
  @Option(
      names = {"-f", "--filename"},
      paramLabel = "FILE|DIR",
      description = "The manifests: a file, a directory with all below it, or -. May be repeated.")
  private List<String> files = new ArrayList<>();

  @Option(
      names = "--delete",
      paramLabel = "TOPIC",
      description = "Show what deleting this topic would discard, and who would notice.")
  private @Nullable String delete;

  /** The output of --delete for programs. */
  record Deletion(
      String outcome, boolean discardsData, long records, long bytes, TopicReport topic) {}

  @Override
  int run(RootCommand plugin) {
    if (files.isEmpty() == (delete == null)) {
      throw new CommandException("Give either -f FILE or --delete TOPIC.");
    }
    return delete == null ? apply(plugin) : delete(plugin, plugin.scope().topic(delete));
  }

  private int apply(RootCommand plugin) {
    // Whether the cluster knows a setting is for the operator to say.
    Lint lint =
        Lint.of(ManifestFiles.read(files, plugin.terminal.in()), plugin.namespace(), key -> true);
    LintCommand.requireSomething(lint, files);
    List<LintFinding> errors = lint.findings().stream().filter(LintFinding::fails).toList();
    Map<String, List<Manifest>> byNamespace = new LinkedHashMap<>();
    for (Manifest manifest : lint.valid()) {
      if (manifest.is(KafkaTopic.class) || manifest.is(KafkaCluster.class)) {
        byNamespace
            .computeIfAbsent(manifest.namespace(plugin.namespace()), namespace -> new ArrayList<>())
            .add(manifest);
      } else {
        plugin.terminal.note(
            manifest
                .warning("Checked, but not planned: plan covers KafkaTopics and KafkaClusters.")
                .text());
      }
    }
    List<Step> topics = new ArrayList<>();
    List<Step> clusters = new ArrayList<>();
    byNamespace.forEach(
        (namespace, manifests) -> {
          PlanReport part =
              plugin
                  .questions()
                  .plan(
                      namespace,
                      ofKind(manifests, KafkaTopic.class),
                      ofKind(manifests, KafkaCluster.class));
          topics.addAll(part.topics());
          clusters.addAll(Objects.requireNonNullElse(part.clusters(), List.of()));
        });
    PlanReport plan = new PlanReport(topics, clusters);
    plugin.print(
        new TreeMap<>(Map.of("errors", errors, "topics", topics, "clusters", clusters)),
        () -> {
          LintCommand.print(plugin.terminal, errors);
          if (!plan.steps().isEmpty() || errors.isEmpty()) {
            PlanView.print(plugin.terminal, plan);
          }
        });
    if (!errors.isEmpty() || plan.count(Step.REFUSE) > 0) {
      return ExitCodes.ERROR;
    }
    return plan.count(Step.CREATE) + plan.count(Step.UPDATE) == 0
        ? ExitCodes.OK
        : ExitCodes.CHANGES;
  }

  private static <R extends HasMetadata> List<R> ofKind(List<Manifest> manifests, Class<R> kind) {
    return manifests.stream().filter(one -> one.is(kind)).map(one -> one.as(kind)).toList();
  }

  private static int delete(RootCommand plugin, TopicTarget topic) {
    TopicReport report = plugin.questions().describe(topic.target(), topic.topic());
    TopicReport.Deletion deletion = report.deletion();
    plugin.print(
        new Deletion(
            deletion.outcome(), deletion.discards(), report.records(), report.bytes(), report),
        () -> new TopicView(plugin.terminal, report, plugin.clock.instant()).deletion());
    return deletion.discards() ? ExitCodes.CHANGES : ExitCodes.OK;
  }
}
