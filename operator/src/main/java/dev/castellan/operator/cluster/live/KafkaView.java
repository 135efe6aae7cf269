package dev.castellan.operator.cluster.live;

import dev.castellan.core.cluster.KafkaVersions;
import dev.castellan.operator.kafka.connect.ClusterUnavailableException;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeClusterResult;
import org.apache.kafka.clients.admin.DescribeFeaturesOptions;
import org.apache.kafka.clients.admin.DescribeMetadataQuorumOptions;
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
public record KafkaView(
    String clusterId,
    @Nullable String metadataVersion,
    SortedMap<Integer, Node> brokers,
    @Nullable Integer namedController) {

  /** Throws {@link ClusterUnavailableException} if no broker answers. */
  public static KafkaView read(Admin admin) {
    DescribeClusterResult cluster =
        admin.describeCluster(new DescribeClusterOptions().timeoutMs(Replies.TIMEOUT_MS));
    var features =
        admin
            .describeFeatures(new DescribeFeaturesOptions().timeoutMs(Replies.TIMEOUT_MS))
            .featureMetadata();
    SortedMap<Integer, Node> brokers = new TreeMap<>();
    Replies.await(cluster.nodes()).forEach(broker -> brokers.put(broker.id(), broker));
    FinalizedVersionRange level =
        Replies.await(features).finalizedFeatures().get(KafkaVersions.METADATA_FEATURE);
    Node controller = Replies.await(cluster.controller());
    return new KafkaView(
        Replies.await(cluster.clusterId()),
        level == null
            ? null
            : KafkaVersions.metadataVersionAt(level.maxVersionLevel()).orElse(null),
        brokers,
        controller == null || controller.id() < 0 ? null : controller.id());
  }

  /** The cluster id by the controllers' word, which needs no broker. */
  public static String clusterId(Admin controllers) {
    return Replies.await(
        controllers
            .describeCluster(new DescribeClusterOptions().timeoutMs(Replies.TIMEOUT_MS))
            .clusterId());
  }

  /** The active controller of a cluster that someone else runs; empty if it will not say. */
  public Optional<Integer> activeController(Admin admin) {
    try {
      return Optional.of(
          Replies.await(
                  admin
                      .describeMetadataQuorum(
                          new DescribeMetadataQuorumOptions().timeoutMs(Replies.TIMEOUT_MS))
                      .quorumInfo())
              .leaderId());
    } catch (ClusterUnavailableException failure) {
      return failure.getCause() instanceof UnsupportedVersionException
          ? Optional.ofNullable(namedController)
          : Optional.empty();
    }
  }

  public @Nullable String rack(int nodeId) {
    Node broker = brokers.get(nodeId);
    return broker == null ? null : broker.rack();
  }
}
