package dev.castellan.operator.cluster.access;

import dev.castellan.crds.cluster.KafkaClusterStatus.ListenerAddress;
import io.fabric8.kubernetes.api.model.ContainerPort;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeMount;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the nodes' pods and settings need in order to be reached.
 *
 * @param settings for every node: protocols, TLS, SASL, the guard and authorization. A change needs
 *     a restart.
 * @param nodeSettings by node id: {@code listeners} and {@code advertised.listeners}. A new broker
 *     is absent while its load balancer has no address, and must not start until it is present.
 * @param volumes for every pod
 * @param mounts for the Kafka container
 * @param env for the Kafka container
 * @param brokerPorts the replication port and the clients' ports, for pods with the broker role
 * @param listeners for status
 * @param restartToken changes when a running node's {@code nodeSettings} do, but not when nodes
 *     come or go
 * @param waitingFor why a listener has no address yet, fit for status; the rest of the cluster can
 *     go ahead
 */
public record NodeConnectionConfig(
    Map<String, String> settings,
    Map<Integer, Map<String, String>> nodeSettings,
    List<Volume> volumes,
    List<VolumeMount> mounts,
    List<EnvVar> env,
    List<ContainerPort> brokerPorts,
    List<ListenerAddress> listeners,
    String restartToken,
    @Nullable String waitingFor) {}
