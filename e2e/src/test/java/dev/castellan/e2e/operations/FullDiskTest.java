package dev.castellan.e2e.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.crds.Condition;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Quantity;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A node on a small tmpfs, which the test grows as a storage driver would. */
class FullDiskTest {
  private static final String NAMESPACE = "disk";
  private static final String PADDING = "x".repeat(256 * 1024);
  private static final String VOLUME =
      """
    apiVersion: v1
    kind: PersistentVolume
    metadata: {name: small}
    spec:
      storageClassName: local
      accessModes: [ReadWriteOnce]
      capacity: {storage: 48Mi}
      hostPath: {path: %s}
    ---
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data-main-nodes-0}
    spec: {storageClassName: local, volumeName: small, accessModes: [ReadWriteOnce], resources: {requests: {storage: 48Mi}}}
    """;

  private final List<String> acknowledged = new ArrayList<>();

  @Test
  void aFillingDiskWarnsEarlyAndAFullOneComesBackByGrowing(@TempDir Path disk) {
    Assumptions.assumeTrue(
        Pods.areProcesses() && "root".equals(System.getProperty("user.name")),
        "this mounts a tmpfs");
    Command.run("mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", disk.toString());
    Kubernetes.namespace(NAMESPACE, Map.of());
    Kubernetes.apply(NAMESPACE, VOLUME.formatted(disk));
    try (TestCluster cluster = TestCluster.start(NAMESPACE, spec("48Mi"))) {
      cluster.topic("bulk", "partitions: 1");
      assertThat(underPressure(cluster)).isFalse();
      write(cluster, 164);
      Wait.until("DiskPressure").until(() -> underPressure(cluster));
      cluster.awaitReady();

      assertThatThrownBy(() -> write(cluster, 100)).isInstanceOf(KafkaException.class);
      assertThat(
              Kubernetes.awaitReason(KafkaCluster.class, NAMESPACE, "main", "DiskFull").message())
          .contains("main-nodes-0", "storage.size");

      cluster.apply(spec("128Mi"));
      Wait.until("the claim to ask for more")
          .until(
              () ->
                  Kubernetes.get(PersistentVolumeClaim.class, NAMESPACE, "data-main-nodes-0")
                      .getSpec()
                      .getResources()
                      .getRequests()
                      .get("storage")
                      .equals(new Quantity("128Mi")));
      Command.run("mount", "-o", "remount,size=128m", disk.toString());
      cluster.awaitReady();
      assertThat(underPressure(cluster)).isFalse();
      write(cluster, 1);
      assertThat(cluster.read("bulk").stream().map(value -> value.replace(PADDING, "")))
          .containsAll(acknowledged);
    } finally {
      Command.run("umount", "--lazy", disk.toString());
    }
  }

  private static String spec(String size) {
    return TestCluster.nodes(1).replace("1Gi", size);
  }

  private void write(TestCluster cluster, int records) {
    try (var producer =
        cluster.producer(
            Map.of("request.timeout.ms", 10_000, "delivery.timeout.ms", 15_000, "linger.ms", 0))) {
      for (int i = 0; i < records; i++) {
        String number = Integer.toString(acknowledged.size());
        Wait.result(producer.send(new ProducerRecord<>("bulk", number + PADDING)));
        acknowledged.add(number);
      }
    }
  }

  private static boolean underPressure(TestCluster cluster) {
    return Condition.find(cluster.resource().status().conditions(), "DiskPressure")
        .orElseThrow()
        .holds();
  }
}
