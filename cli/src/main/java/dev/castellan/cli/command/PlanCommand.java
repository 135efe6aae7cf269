package dev.castellan.cli.command;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.castellan.cli.kube.LabelSelectorText;
import dev.castellan.cli.kube.PlanClient;
import dev.castellan.cli.kube.TargetResolver;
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
import dev.castellan.core.report.PlanRequest;
import dev.castellan.core.report.TopicProposal;
import dev.castellan.core.report.TopicReport;
import dev.castellan.core.tenant.LabelSelectors;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.LabelSelector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "plan",
    description =
        "Show what applying or pruning manifests, or deleting a topic, would do in Kafka. Exits 0 for no change, 2 for changes, 1 for errors.")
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

  @Option(
      names = "--prune",
      description =
          "Also show the deletion of the resources that the manifests no longer have, in their namespaces and that of -n.")
  private boolean prune;

  @Option(
      names = {"-l", "--selector"},
      paramLabel = "SELECTOR",
      description = "Plan and prune only the resources with these labels, such as team=shop.")
  private String selector = "";

  /** The output of -f for programs. */
  record Output(@JsonUnwrapped PlanReport plan, List<LintFinding> errors) {}

  /** The output of --delete for programs. */
  record Deletion(
      String outcome, boolean discardsData, long records, long bytes, TopicReport topic) {}

  @Override
  int run(RootCommand plugin) {
    if (files.isEmpty() == (delete == null)) {
      throw new CommandException("Give either -f FILE or --delete TOPIC.");
    }
    if (delete != null && (prune || !selector.isEmpty())) {
      throw new CommandException("--prune and --selector go with -f FILE, not with --delete.");
    }
    return delete == null ? apply(plugin) : delete(plugin, plugin.scope().topic(delete));
  }

  private int apply(RootCommand plugin) {
    LabelSelector labels = LabelSelectorText.parse(selector);
    String namespace = plugin.namespace();
    // Whether the cluster knows a setting is for the operator to say.
    Lint lint = Lint.of(ManifestFiles.read(files, plugin.terminal.in()), namespace, key -> true);
    if (!prune) {
      LintCommand.requireSomething(lint, files);
    }
    List<LintFinding> errors = lint.findings().stream().filter(LintFinding::fails).toList();
    Map<String, List<Manifest>> byNamespace = new LinkedHashMap<>();
    for (Manifest manifest : lint.valid()) {
      if (LabelSelectors.selects(labels, labelsOf(manifest))) {
        byNamespace
            .computeIfAbsent(manifest.namespace(namespace), any -> new ArrayList<>())
            .add(manifest);
        if (!isPlanned(manifest)) {
          plugin.terminal.note(
              manifest
                  .warning(
                      "Checked, but not planned: plan covers KafkaTopics, KafkaUsers and KafkaClusters.")
                  .text());
        }
      }
    }
    if (!prune && errors.isEmpty() && byNamespace.isEmpty()) {
      throw new CommandException("No resource has the labels " + selector + ". Check --selector.");
    }
    // A manifest that cannot be read must not look like one that was removed.
    boolean pruning = prune && errors.isEmpty();
    if (pruning) {
      prunedNamespaces(plugin, Set.copyOf(byNamespace.keySet()))
          .forEach(one -> byNamespace.putIfAbsent(one, List.of()));
    } else if (prune) {
      plugin.terminal.note("Deletions are not shown until the errors are corrected.");
    }
    PlanReport plan = plan(plugin, byNamespace, pruning ? labels : null);
    plugin.print(
        new Output(plan, errors),
        () -> {
          LintCommand.print(plugin.terminal, errors);
          if (!plan.steps().isEmpty() || errors.isEmpty()) {
            PlanView.print(plugin.terminal, plan);
          }
        });
    if (!errors.isEmpty() || plan.count(Step.REFUSE) > 0) {
      return ExitCodes.ERROR;
    }
    return plan.count(Step.CREATE) + plan.count(Step.UPDATE) + plan.count(Step.DELETE) == 0
        ? ExitCodes.OK
        : ExitCodes.CHANGES;
  }

  /** Those to prune even if no manifest is left in them. */
  private static Stream<String> prunedNamespaces(RootCommand plugin, Set<String> withManifests) {
    TargetResolver scope = plugin.scope();
    if (!scope.allNamespaces()) {
      return plugin.namespace != null || withManifests.isEmpty()
          ? Stream.of(plugin.namespace())
          : Stream.empty();
    }
    return Stream.of(
            KafkaCluster.class,
            KafkaTopic.class,
            KafkaUser.class,
            KafkaConnect.class,
            KafkaConnector.class,
            KafkaRestore.class)
        .flatMap(kind -> scope.namespacesWith(kind, withManifests).stream());
  }

  /**
   * @param pruned null to show no deletions
   */
  private static PlanReport plan(
      RootCommand plugin, Map<String, List<Manifest>> byNamespace, @Nullable LabelSelector pruned) {
    Map<String, List<KafkaTopic>> topics = new HashMap<>();
    byNamespace.forEach((namespace, own) -> topics.put(namespace, ofKind(own, KafkaTopic.class)));
    List<PlanReport> parts = new ArrayList<>();
    byNamespace.forEach(
        (namespace, manifests) -> {
          if (pruned == null && manifests.stream().noneMatch(PlanCommand::isPlanned)) {
            return;
          }
          List<KafkaUser> users = ofKind(manifests, KafkaUser.class);
          Set<String> unplanned =
              manifests.stream()
                  .filter(one -> !isPlanned(one))
                  .map(one -> one.kind() + "/" + one.name())
                  .collect(Collectors.toSet());
          parts.add(
              new PlanClient(plugin.questions())
                  .plan(
                      namespace,
                      topics.getOrDefault(namespace, List.of()),
                      ofKind(manifests, KafkaCluster.class),
                      new PlanRequest(
                          users.stream().map(PlanRequest.User::of).toList(),
                          sharedTopics(namespace, users, topics),
                          pruned == null ? null : new PlanRequest.Prune(pruned, unplanned))));
        });
    return new PlanReport(
        join(parts, PlanReport::topics),
        join(parts, PlanReport::clusters),
        join(parts, PlanReport::users),
        join(parts, PlanReport::deletions));
  }

  private static List<PlanRequest.SharedTopic> sharedTopics(
      String namespace, List<KafkaUser> users, Map<String, List<KafkaTopic>> topics) {
    Set<String> named =
        users.stream()
            .flatMap(user -> Stream.ofNullable(user.spec().access()).flatMap(List::stream))
            .flatMap(grant -> Stream.ofNullable(grant.topic()))
            .collect(Collectors.toSet());
    return topics.entrySet().stream()
        .filter(other -> !other.getKey().equals(namespace))
        .flatMap(
            other ->
                other.getValue().stream()
                    .filter(topic -> named.contains(topic.topicName()))
                    .map(
                        topic ->
                            new PlanRequest.SharedTopic(other.getKey(), TopicProposal.of(topic))))
        .toList();
  }

  private static List<Step> join(
      List<PlanReport> parts, Function<PlanReport, @Nullable List<Step>> steps) {
    return parts.stream()
        .flatMap(part -> Stream.ofNullable(steps.apply(part)))
        .flatMap(List::stream)
        .toList();
  }

  private static boolean isPlanned(Manifest manifest) {
    return manifest.is(KafkaTopic.class)
        || manifest.is(KafkaUser.class)
        || manifest.is(KafkaCluster.class);
  }

  private static Map<String, String> labelsOf(Manifest manifest) {
    return manifest.at("/metadata/labels").properties().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, label -> label.getValue().asText()));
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
