package dev.castellan.cli.manifest;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.core.access.CertificateLifetimes;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.UserDecision;
import dev.castellan.core.access.UserPlanner;
import dev.castellan.core.backup.DesiredBackup;
import dev.castellan.core.cluster.BrokerSettings;
import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.ClusterPlanner;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.placement.ThrottleRate;
import dev.castellan.core.restore.DesiredRestore;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.tenant.TopicSharing;
import dev.castellan.core.topic.DesiredTopic;
import dev.castellan.core.topic.TopicValidation;
import dev.castellan.core.workload.MaintenanceSchedule;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.crds.restore.KafkaRestoreSpec;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Runs the operator's own validation of each kind on a manifest that has passed its schema. */
final class SpecValidator {
  private SpecValidator() {}

  static List<LintFinding> check(
      Manifest manifest, String namespace, Predicate<String> knownToCluster) {
    if (manifest.is(KafkaTopic.class)) {
      DesiredTopic topic = TopicValidation.check(manifest.as(KafkaTopic.class), knownToCluster);
      return Stream.concat(
              topic.problems().stream().map(manifest::error),
              TopicValidation.warnings(topic, topic.replicationFactor()).stream()
                  .map(manifest::warning))
          .toList();
    }
    if (manifest.is(KafkaConnect.class) || manifest.is(KafkaConnector.class)) {
      return ConnectSpecValidator.problems(manifest).stream().map(manifest::error).toList();
    }
    if (manifest.is(KafkaRestore.class)) {
      KafkaRestoreSpec spec = manifest.as(KafkaRestore.class).getSpec();
      return spec == null
          ? List.of(manifest.error("spec is missing. Name what to restore in spec.topics."))
          : refusal(() -> DesiredRestore.of(spec)).map(manifest::error).stream().toList();
    }
    List<String> warnings = new ArrayList<>();
    List<String> problems =
        manifest.is(KafkaCluster.class)
            ? cluster(manifest.as(KafkaCluster.class), namespace, warnings::add)
            : user(manifest, namespace);
    return Stream.concat(
            problems.stream().map(manifest::error), warnings.stream().map(manifest::warning))
        .toList();
  }

  private static Optional<String> refusal(Runnable check) {
    try {
      check.run();
      return Optional.empty();
    } catch (SpecRefusedException refused) {
      return Optional.ofNullable(refused.getMessage());
    }
  }

  private static List<String> cluster(
      KafkaCluster cluster, String namespace, Consumer<String> warn) {
    cluster.getMetadata().setNamespace(namespace);
    KafkaClusterSpec spec = cluster.spec();
    if ((spec.pools() == null) == (spec.external() == null)) {
      return List.of("spec needs exactly one of pools and external.");
    }
    List<String> problems = new ArrayList<>(DeletionRules.of(spec).problems());
    ThrottleRate.problem(cluster).ifPresent(problems::add);
    MaintenanceSchedule.problem(spec).ifPresent(problems::add);
    refusal(() -> DesiredBackup.of(cluster)).ifPresent(problems::add);
    if (spec.pools() != null) {
      try {
        ClusterPlan plan =
            ClusterPlanner.plan(cluster, null, Map.of(), ClusterPlanner::randomClusterId);

        plan.settings()
            .unknown()
            .forEach(key -> BrokerSettings.explainTopicSetting(key).ifPresent(warn));
        CertificateLifetimes.of(spec);
      } catch (SpecRefusedException | InvalidAccessException refused) {
        problems.add(String.valueOf(refused.getMessage()));
      }
    }
    return problems;
  }

  /**
   * Planned on a cluster that has what the user asks of it, so that only the user's own faults
   * show.
   */
  private static List<String> user(Manifest manifest, String namespace) {
    KafkaUser user = manifest.as(KafkaUser.class);
    ClusterRef named =
        Objects.requireNonNullElse(user.spec().cluster(), new ClusterRef("main", null));
    ObjectNode content = JsonNodeFactory.instance.objectNode();
    content
        .putObject("metadata")
        .put("name", named.name())
        .put("namespace", Objects.requireNonNullElse(named.namespace(), namespace));
    ObjectNode spec = content.putObject("spec");
    spec.putArray("listeners")
        .addObject()
        .put("name", Objects.requireNonNullElse(user.spec().listener(), "clients"))
        .put("port", 9093)
        .put("tls", true)
        .put("authentication", manifest.at("/spec/authentication").asText("scram-sha-512"));
    KafkaCluster cluster = Manifest.resource(content, KafkaCluster.class);
    user.getMetadata().setNamespace(cluster.getMetadata().getNamespace());
    UserDecision decision =
        new UserPlanner(
                cluster, any -> Optional.of(Tenancy.HOME), new TopicSharing(new MarkerSet(), false))
            .plan(List.of(user))
            .get(0)
            .decision();
    return decision instanceof UserDecision.Refuse refuse ? List.of(refuse.message()) : List.of();
  }
}
