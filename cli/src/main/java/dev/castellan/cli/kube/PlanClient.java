package dev.castellan.cli.kube;

import dev.castellan.cli.terminal.CommandException;
import dev.castellan.core.report.ClusterProposal;
import dev.castellan.core.report.CompressedJson;
import dev.castellan.core.report.PlanReport;
import dev.castellan.core.report.PlanRequest;
import dev.castellan.core.report.TopicProposal;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.query.KafkaQuerySpec;
import dev.castellan.crds.topic.KafkaTopic;
import java.util.List;

/** Asks the operator for the plan of one namespace. */
public record PlanClient(QueryClient questions) {

  /** Each resource is planned on the cluster that applying it would bind it to. */
  public PlanReport plan(
      String namespace, List<KafkaTopic> topics, List<KafkaCluster> clusters, PlanRequest rest) {
    String manifests = CompressedJson.pack(topics.stream().map(TopicProposal::of).toList());
    String request = rest.equals(PlanRequest.NONE) ? null : CompressedJson.pack(rest);
    if (manifests.length() + (request == null ? 0 : request.length()) > KafkaQuerySpec.MAX_PACKED) {
      throw new CommandException(
          "%d KafkaTopics and %d KafkaUsers are too much for one plan. Plan them in parts."
              .formatted(topics.size(), rest.users().size()));
    }
    String clusterManifests =
        clusters.isEmpty()
            ? null
            : CompressedJson.pack(clusters.stream().map(ClusterProposal::of).toList());
    PlanReport plan =
        questions.ask(
            namespace, KafkaQuerySpec.plan(manifests, clusterManifests, request), PlanReport.class);
    if ((clusterManifests != null && plan.clusters() == null)
        || (request != null && plan.users() == null)) {
      throw new CommandException(
          "The operator is older than this plugin, and plans neither KafkaClusters, KafkaUsers nor --prune. Upgrade it, or plan the KafkaTopics alone.");
    }
    return plan;
  }
}
