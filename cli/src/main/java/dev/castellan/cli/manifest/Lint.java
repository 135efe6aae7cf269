package dev.castellan.cli.manifest;

import dev.castellan.core.settings.Spelling;
import dev.castellan.core.topic.TopicNames;
import dev.castellan.crds.Api;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.topic.KafkaTopic;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Manifests, checked as far as that needs no cluster, by the rules that the operator applies.
 *
 * @param valid Castellan's resources that have no error
 * @param checked how many of the resources were Castellan's
 */
public record Lint(List<LintFinding> findings, List<Manifest> valid, int checked) {
  private static final List<String> KINDS =
      List.of(
          "KafkaCluster",
          "KafkaTopic",
          "KafkaUser",
          "KafkaRestore",
          "KafkaConnect",
          "KafkaConnector");
  private static final String API_VERSION = Api.GROUP + "/" + Api.VERSION;

  /**
   * Checks the files. Resources of other API groups are passed over.
   *
   * @param namespace for the resources that name none
   * @param knownToCluster whether a topic setting that our Kafka lacks is let through
   */
  public static Lint of(ManifestFiles files, String namespace, Predicate<String> knownToCluster) {
    List<LintFinding> findings = new ArrayList<>(files.unreadable());
    List<Manifest> valid = new ArrayList<>();
    Map<String, Manifest> firstByName = new HashMap<>();
    List<Manifest> ours = files.manifests().stream().filter(Lint::isMeantAsOurs).toList();
    for (Manifest manifest : ours) {
      List<LintFinding> own = checkStructure(manifest);
      if (own.stream().noneMatch(LintFinding::fails)) {
        own.addAll(SpecValidator.check(manifest, manifest.namespace(namespace), knownToCluster));
        conflict(manifest, manifest.namespace(namespace), firstByName).ifPresent(own::add);
      }
      if (own.stream().noneMatch(LintFinding::fails)) {
        valid.add(manifest);
      }
      findings.addAll(own);
    }
    new CrossResourceValidator(List.copyOf(valid), files.manifests(), namespace)
        .check()
        .forEach(
            (manifest, found) -> {
              findings.addAll(found);
              if (found.stream().anyMatch(LintFinding::fails)) {
                valid.remove(manifest);
              }
            });
    findings.sort(Comparator.comparing(LintFinding::file).thenComparingInt(LintFinding::line));
    return new Lint(findings, valid, ours.size());
  }

  public long errors() {
    return findings.stream().filter(LintFinding::fails).count();
  }

  /** Also a resource of ours with a typo in its apiVersion, which must not pass unchecked. */
  private static boolean isMeantAsOurs(Manifest manifest) {
    boolean nearly =
        manifest.group().equals(Api.GROUP)
            || Spelling.closest(manifest.group(), List.of(Api.GROUP)).isPresent();
    return nearly || KINDS.contains(manifest.kind()) && !manifest.apiVersion().contains("/");
  }

  private static List<LintFinding> checkStructure(Manifest manifest) {
    List<LintFinding> findings = new ArrayList<>();
    if (!manifest.apiVersion().equals(API_VERSION)) {
      findings.add(
          manifest.error(
              "apiVersion is \"" + manifest.apiVersion() + "\". Set it to " + API_VERSION + "."));
    } else if (!KINDS.contains(manifest.kind())) {
      findings.add(
          manifest.error(
              "kind is \"%s\". Set it to one of %s."
                  .formatted(manifest.kind(), String.join(", ", KINDS))));
    } else {
      findings.addAll(MetadataValidator.check(manifest));
      SchemaValidator.problems(manifest).forEach(problem -> findings.add(manifest.error(problem)));
    }
    return findings;
  }

  private static Optional<LintFinding> conflict(
      Manifest manifest, String namespace, Map<String, Manifest> firstByName) {
    Manifest first =
        firstByName.putIfAbsent(
            manifest.kind() + " " + namespace + "/" + manifest.name(), manifest);
    if (first != null) {
      return Optional.of(
          manifest.error(
              "metadata.name is also used at %s, so one would overwrite the other. Keep one."
                  .formatted(first.place())));
    }
    if (!manifest.is(KafkaTopic.class)) {
      return Optional.empty();
    }
    KafkaTopic topic = manifest.as(KafkaTopic.class);
    ClusterRef cluster =
        Objects.requireNonNullElse(topic.spec().cluster(), new ClusterRef("", null));
    String home = Objects.requireNonNullElse(cluster.namespace(), namespace);
    first =
        firstByName.putIfAbsent(
            home + "/" + cluster.name() + "/" + TopicNames.collisionKey(topic.topicName()),
            manifest);
    if (first == null) {
      return Optional.empty();
    }
    String other = first.as(KafkaTopic.class).topicName();
    return Optional.of(
        manifest.error(
            "%s %s is taken by %s at %s%s. Choose another name."
                .formatted(
                    topic.spec().topicName() == null ? "metadata.name" : "spec.topicName",
                    topic.topicName(),
                    other,
                    first.place(),
                    other.equals(topic.topicName())
                        ? ""
                        : ", because Kafka does not tell '.' from '_'")));
  }
}
