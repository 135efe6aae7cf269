package dev.castellan.operator.cluster.access;

import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.crds.cluster.KafkaCluster;
import java.util.List;
import java.util.Optional;

/** How a cluster that Castellan runs is reached, and by whom. */
public interface ClusterAccessProvisioner {
  /**
   * Makes the Secrets, the listeners' Services (not the headless one) and the NetworkPolicy match a
   * spec that was planned. Writes only what differs, and needs no running Kafka.
   *
   * @param clients who may use the cluster, which trails the spec while a stricter default waits
   * @param nodes every node that has or is about to get a pod, draining ones included
   * @throws InvalidAccessException when a person must act; the nodes must then be left as they are
   * @throws SpecRefusedException likewise, when Kubernetes finds an object invalid
   */
  NodeConnectionConfig ensure(KafkaCluster cluster, ClientAccess clients, List<ClusterNode> nodes);

  /**
   * Renews the certificates that are due, and gives a pod that comes back its address. For a
   * cluster whose spec is paused or refused.
   *
   * @throws InvalidAccessException when a Secret is another's, or the CAs are damaged
   */
  void renew(KafkaCluster cluster, List<ClusterNode> nodes);

  /**
   * Sees renewed certificates through to the running nodes, which load them without a restart.
   * Costs one read when none are new.
   *
   * @return what is still awaited, fit for status
   */
  Optional<String> confirm(KafkaCluster cluster, List<ClusterNode> nodes);
}
