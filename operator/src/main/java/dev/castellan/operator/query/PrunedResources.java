package dev.castellan.operator.query;

import dev.castellan.core.report.PlanReport.Step;
import dev.castellan.core.report.PlanRequest.Prune;
import dev.castellan.core.tenant.LabelSelectors;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Pool;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.restore.KafkaRestore;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the resources of a namespace that its manifests no longer have.
 *
 * @param prune null to find none
 */
record PrunedResources(TopicResourceReader resources, String namespace, @Nullable Prune prune) {

  /** One that has an owner, such as a KafkaConnect's topic, never had a manifest. */
  <R extends HasMetadata> List<R> among(Stream<R> live, Collection<R> manifests) {
    if (prune == null) {
      return List.of();
    }
    Set<String> kept =
        manifests.stream().map(one -> one.getMetadata().getName()).collect(Collectors.toSet());
    return live.filter(one -> !kept.contains(one.getMetadata().getName()))
        .filter(
            one -> !prune.unplanned().contains(one.getKind() + "/" + one.getMetadata().getName()))
        .filter(
            one -> !one.isMarkedForDeletion() && one.getMetadata().getOwnerReferences().isEmpty())
        .filter(one -> LabelSelectors.selects(prune.selector(), one.getMetadata().getLabels()))
        .sorted(Comparator.comparing(one -> one.getMetadata().getName()))
        .toList();
  }

  /** The deletions of the kinds whose outcome does not depend on what Kafka holds. */
  List<Step> workloads() {
    return Stream.of(
            steps(KafkaConnect.class, "stop its workers and their connectors. Its topics stay."),
            steps(KafkaConnector.class, "stop and remove the connector. Its offsets stay."),
            steps(
                KafkaRestore.class,
                "end the restore, if it still runs. What it has written stays."))
        .flatMap(List::stream)
        .toList();
  }

  private <R extends HasMetadata> List<Step> steps(Class<R> kind, String change) {
    return prune == null
        ? List.of()
        : among(resources.list(kind, namespace).stream(), List.of()).stream()
            .map(resource -> Step.of(resource, Step.DELETE, List.of(change)))
            .toList();
  }

  static Step step(KafkaCluster cluster) {
    if (cluster.spec().external() != null) {
      return Step.of(
          cluster, Step.DELETE, List.of("stop managing the external cluster. Its topics stay."));
    }
    List<String> losses =
        Stream.ofNullable(cluster.spec().pools())
            .flatMap(List::stream)
            .filter(PrunedResources::isEphemeral)
            .map(
                pool ->
                    "all that the pool " + pool.name() + " holds, since its storage is ephemeral.")
            .toList();
    return Step.of(
            cluster, Step.DELETE, List.of("stop Kafka at once. Its volumes and any backup stay."))
        .withApproval(null, losses)
        .withLockouts(List.of("every client of the cluster"));
  }

  private static boolean isEphemeral(Pool pool) {
    return pool.storage() != null && Boolean.TRUE.equals(pool.storage().ephemeral());
  }
}
