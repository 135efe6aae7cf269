package dev.castellan.operator.cluster.live;

import dev.castellan.core.cluster.KafkaVersions;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterResult;
import org.apache.kafka.clients.admin.DescribeFeaturesOptions;
import org.apache.kafka.clients.admin.FinalizedVersionRange;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/**
 * What a cluster says of itself.
 *
 * @param metadataVersion null on a cluster with ZooKeeper, or of a release that this operator does
 *     not know
 * @param brokers those that are registered and not fenced, by id
 * @param namedController the real one with ZooKeeper; with KRaft, any broker
 */
public record KafkaClusterInfo(
    String clusterId,
    @Nullable String metadataVersion,
    SortedMap<Integer, Node> brokers,
    @Nullable Integer namedController) {

  /** Throws {@link ClusterUnavailableException} if no broker answers. */
  public static KafkaClusterInfo read(Admin admin) {
    DescribeClusterResult cluster = briefly(admin).describeCluster();
    var features =
        admin
            .describeFeatures(
                new DescribeFeaturesOptions().timeoutMs(KafkaFutures.BRIEF_TIMEOUT_MS))
            .featureMetadata();
    SortedMap<Integer, Node> brokers = new TreeMap<>();
    KafkaFutures.awaitBriefly(cluster.nodes()).forEach(broker -> brokers.put(broker.id(), broker));
    FinalizedVersionRange level =
        KafkaFutures.awaitBriefly(features).finalizedFeatures().get(KafkaVersions.METADATA_FEATURE);
    Node controller = KafkaFutures.awaitBriefly(cluster.controller());
    return new KafkaClusterInfo(
        KafkaFutures.awaitBriefly(cluster.clusterId()),
        level == null
            ? null
            : KafkaVersions.metadataVersionAt(level.maxVersionLevel()).orElse(null),
        brokers,
        controller == null || controller.id() < 0 ? null : controller.id());
  }

  /** The active controller of a cluster that someone else runs; empty if it will not say. */
  public Optional<Integer> activeController(Admin admin) {
    try {
      return Optional.of(KafkaFutures.awaitBriefly(briefly(admin).describeQuorum()).leaderId());
    } catch (ClusterUnavailableException failure) {
      return failure.getCause() instanceof UnsupportedVersionException
          ? Optional.ofNullable(namedController)
          : Optional.empty();
    }
  }

  private static KafkaAdmin briefly(Admin admin) {
    return new KafkaAdmin(admin, KafkaFutures.BRIEF_TIMEOUT_MS);
  }
}
