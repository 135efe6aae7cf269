package dev.castellan.operator.kafka.client;

import dev.castellan.crds.cluster.KafkaCluster;
import java.net.URI;
import java.net.http.HttpClient;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;

/**
 * The clients for each cluster. They are cached and shared, so callers never close them, and ask
 * again for each pass of work, since credentials change. Each method throws {@link
 * ClusterUnavailableException} when no client can be made.
 */
public interface KafkaConnections {
  /** An Admin client that talks to the brokers, as the operator. */
  Admin admin(KafkaCluster cluster);

  /**
   * An Admin client that talks to the controllers of a cluster that Castellan runs, and so needs no
   * broker.
   */
  Admin controllerAdmin(KafkaCluster cluster);

  /** The security settings of {@link #admin}, for a request that the Admin API does not have. */
  Map<String, ?> securitySettings(KafkaCluster cluster);

  /** A client that the guard's port accepts. */
  HttpClient guardClient(KafkaCluster cluster);

  /**
   * The root of one node's guard port, given the host that the node advertises to {@link #admin}.
   */
  URI guardUri(KafkaCluster cluster, String brokerHost, int nodeId);
}
