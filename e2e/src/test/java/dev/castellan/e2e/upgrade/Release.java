package dev.castellan.e2e.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.time.Duration;
import java.util.List;

/** A version of Castellan, known by the folder of its chart. */
record Release(String chart) {
  static final Release PREVIOUS =
      new Release(System.getenv("CASTELLAN_PREVIOUS_RELEASE") + "/chart");
  static final Release CURRENT = new Release("helm/castellan");

  String version() {
    return Serialization.unmarshal(Command.run("helm", "show", "chart", chart), JsonNode.class)
        .get("appVersion")
        .asText();
  }

  /** The command of docs/install.md, which both installs and upgrades. */
  void install() {
    Command.run(
        "helm",
        "upgrade",
        "--install",
        "castellan",
        chart,
        "--namespace",
        Castellan.NAMESPACE,
        "--create-namespace",
        "--set",
        "image.registry=" + Castellan.REGISTRY,
        "--wait");
  }

  /** Waits until the operator and every node are ready on this version's images. */
  void awaitRunning(TestCluster cluster, int nodes) {
    awaitImages(cluster, nodes);
    cluster.awaitReady();
  }

  /** The same for a cluster that need not be Ready. */
  void awaitImages(TestCluster cluster, int nodes) {
    String version = version();
    Wait.until("every pod to run " + version)
        .atMost(Duration.ofMinutes(10))
        .pollInterval(Duration.ofSeconds(1))
        .untilAsserted(
            () -> {
              assertRun(Castellan.pods(), 1, "/operator:" + version);
              assertRun(cluster.pods(), nodes, "/broker:" + version + "-kafka-");
            });
  }

  private static void assertRun(List<Pod> pods, int count, String image) {
    assertThat(pods)
        .map(pod -> pod.getSpec().getContainers().get(0).getImage())
        .hasSize(count)
        .allMatch(name -> name.startsWith(Castellan.REGISTRY + image), "is " + image);
    assertThat(pods).allMatch(Readiness::isPodReady, "is ready");
  }
}
