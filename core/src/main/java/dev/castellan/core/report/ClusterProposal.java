package dev.castellan.core.report;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import org.jspecify.annotations.Nullable;

/** The parts of a KafkaCluster's manifest that a plan depends on, in the manifest's own form. */
public record ClusterProposal(
    TopicProposal.@Nullable Metadata metadata, @Nullable KafkaClusterSpec spec) {
  public static ClusterProposal of(KafkaCluster cluster) {
    return new ClusterProposal(TopicProposal.Metadata.of(cluster), cluster.getSpec());
  }

  /** The resource as it would be applied. Throws IllegalArgumentException if it has no name. */
  public KafkaCluster in(String namespace) {
    KafkaCluster cluster = new KafkaCluster();
    cluster.setMetadata(TopicProposal.Metadata.in(namespace, metadata));
    cluster.setSpec(spec);
    return cluster;
  }
}
