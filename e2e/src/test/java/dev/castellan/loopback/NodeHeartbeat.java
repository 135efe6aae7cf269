package dev.castellan.loopback;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.fabric8.kubernetes.api.model.NodeStatusBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Map;

/** Registers a Node and renews its lease, without which Kubernetes marks the Node NotReady. */
final class NodeHeartbeat {
  static final Map<String, Quantity> CAPACITY =
      Map.of(
          "cpu", new Quantity("64"), "memory", new Quantity("64Gi"), "pods", new Quantity("110"));

  private static final int RENEW_SECONDS = 10;

  private final KubernetesClient client;
  private final Machine machine;
  private Instant nextRenewal = Instant.MIN;

  NodeHeartbeat(KubernetesClient client, Machine machine) {
    this.client = client;
    this.machine = machine;
  }

  void register() {
    client
        .resource(
            new NodeBuilder()
                .withNewMetadata()
                .withName(machine.name())
                .addToLabels("kubernetes.io/hostname", machine.name())
                .addToLabels("kubernetes.io/os", "linux")
                .addToLabels(Machine.ZONE_LABEL, machine.zone())
                .endMetadata()
                .withStatus(ready())
                .build())
        .create();
  }

  void beat(Node node) {
    if (Instant.now().isAfter(nextRenewal)) {
      client
          .resource(
              new LeaseBuilder()
                  .withNewMetadata()
                  .withNamespace("kube-node-lease")
                  .withName(machine.name())
                  .endMetadata()
                  .withNewSpec()
                  .withHolderIdentity(machine.name())
                  .withLeaseDurationSeconds(4 * RENEW_SECONDS)
                  .withRenewTime(Instant.now().atZone(ZoneOffset.UTC))
                  .endSpec()
                  .build())
          .serverSideApply();
      nextRenewal = Instant.now().plusSeconds(RENEW_SECONDS);
    }
    if (!Readiness.isNodeReady(node)) {
      client.resource(new NodeBuilder(node).withStatus(ready()).build()).updateStatus();
    }
  }

  private NodeStatus ready() {
    String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    return new NodeStatusBuilder()
        .withCapacity(CAPACITY)
        .withAllocatable(CAPACITY)
        .addNewAddress(machine.internalAddress(), "InternalIP")
        .addNewAddress(machine.externalAddress(), "ExternalIP")
        .addNewCondition()
        .withType("Ready")
        .withStatus("True")
        .withReason("KubeletReady")
        .withLastHeartbeatTime(now)
        .withLastTransitionTime(now)
        .endCondition()
        .build();
  }
}
