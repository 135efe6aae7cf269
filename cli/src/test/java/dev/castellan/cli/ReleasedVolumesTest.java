package dev.castellan.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.testing.MockApi;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReleasedVolumesTest {
  private final MockApi api = new MockApi();
  private Laptop laptop;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    laptop = Laptop.of(directory, api.client().getMasterUrl().toString());
    volume("pv-kept", "kafka", "Released", "");
    volume("pv-replaced", "kafka", "Released", "castellan.dev/reuse: 'false'");
    volume("pv-bound", "kafka", "Bound", "");
    volume("pv-elsewhere", "other", "Released", "");
  }

  @AfterEach
  void stop() {
    api.close();
  }

  @Test
  void statusListsThemWhenTheirClusterAndNamespaceAreGone() {
    assertThat(laptop.run("status").out(3))
        .contains("No KafkaCluster was found", "kubectl patch pv")
        .containsPattern("pv-kept +kafka/main +id +data-main-nodes-0 +1Gi .* true\n")
        .containsPattern("pv-replaced .* false\n")
        .doesNotContain("pv-bound", "pv-elsewhere");
    assertThat(
            laptop
                .run("status -A -o json")
                .json(3)
                .path("releasedVolumes")
                .findValuesAsText("claim"))
        .hasSize(3);
    assertThat(laptop.run("status other/main --timeout 1s -A").out(3))
        .contains("pv-elsewhere")
        .doesNotContain("pv-kept");
    assertThat(laptop.run("status -n empty").error()).contains("No KafkaCluster was found");
  }

  @Test
  void whoeverMayNotListVolumesGetsTheRest() {
    api.apply(KafkaCluster.class, "metadata: {name: main, namespace: kafka}\nspec: {pools: []}");
    assertThat(laptop.run("status --timeout 1s").out(3)).contains("Cluster kafka/main", "pv-kept");

    api.fail(request -> request.contains("/persistentvolumes"), 403);

    assertThat(laptop.run("status --timeout 1s").out(3))
        .contains("Cluster kafka/main", "Released volumes are not shown");
  }

  private void volume(String name, String namespace, String phase, String annotation) {
    String yaml =
        """
        metadata:
          name: %1$s
          labels: {castellan.dev/namespace: %2$s, castellan.dev/cluster: main}
          annotations: {castellan.dev/cluster-id: id, castellan.dev/claim: data-main-nodes-0, %4$s}
        spec:
          capacity: {storage: 1Gi}
          persistentVolumeReclaimPolicy: Retain
          claimRef: {namespace: %2$s, name: data-main-nodes-0, uid: gone}
        status: {phase: %3$s}
        """
            .formatted(name, namespace, phase, annotation);
    api.client()
        .resource(api.client().getKubernetesSerialization().unmarshal(yaml, PersistentVolume.class))
        .create();
  }
}
