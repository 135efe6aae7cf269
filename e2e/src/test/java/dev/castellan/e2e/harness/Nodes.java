package dev.castellan.e2e.harness;

import static dev.castellan.e2e.harness.Kubernetes.CLIENT;

import dev.castellan.loopback.Machine;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.List;
import org.junit.jupiter.api.Assumptions;

/** The Nodes of the Kubernetes under test. The loopback cluster has three, each in its own zone. */
public final class Nodes {
  public static final String ZONE = "topology.kubernetes.io/zone";

  private Nodes() {}

  public static List<String> names() {
    return CLIENT.nodes().list().getItems().stream()
        .map(node -> node.getMetadata().getName())
        .sorted()
        .toList();
  }

  public static Node get(String name) {
    return CLIENT.nodes().withName(name).require();
  }

  public static String zoneOf(Pod pod) {
    return get(pod.getSpec().getNodeName()).getMetadata().getLabels().get(ZONE);
  }

  /**
   * Kills the Node's pods and silences its kubelet, and returns at once. Kubernetes marks the Node
   * NotReady within a minute.
   */
  public static void powerOff(String name) {
    Assumptions.assumeTrue(Pods.areProcesses(), "this needs the loopback cluster");
    Kubernetes.kubectl("annotate", "--overwrite", "node", name, Machine.POWERED_OFF + "=true");
  }

  public static void powerOn(String name) {
    Kubernetes.kubectl("annotate", "node", name, Machine.POWERED_OFF + "-");
    Wait.until(name + " to be ready").until(() -> Readiness.isNodeReady(get(name)));
  }
}
