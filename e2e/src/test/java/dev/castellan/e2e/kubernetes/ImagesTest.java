package dev.castellan.e2e.kubernetes;

import static dev.castellan.e2e.harness.Kubernetes.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import dev.castellan.loopback.BubblewrapPod;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Both images from their own files, read-only, under an arbitrary user id. */
class ImagesTest {
  private static final String NAMESPACE = "images";
  private static final String OPERATOR_ADDRESS = "127.245.0.1";
  private static final String BROKER_ADDRESS = "127.245.0.2";
  private static final List<String> CODECS = List.of("gzip", "snappy", "lz4", "zstd");
  private static final ClusterNames NAMES = new ClusterNames(NAMESPACE, "main");

  /** No Node has this label, so the pod is left to bubblewrap. */
  private static final String UNSCHEDULED =
      """
      pools:
        - name: nodes
          roles: [controller, broker]
          replicas: 1
          storage: {size: 1Gi}
          podTemplate: {spec: {nodeSelector: {runtime: bubblewrap}}}
      """;

  @TempDir Path folder;

  @Test
  @Tag("slice")
  void theOperatorLeadsAndItsBrokerServesEveryCodec() throws Exception {
    Path state = Pods.state();
    Castellan.stop();
    Pod pod = CLIENT.resource(unscheduledOperator()).create();
    Kubernetes.namespace(NAMESPACE, Map.of());
    try (TestCluster cluster = new TestCluster(NAMESPACE, "main");
        var operator =
            new BubblewrapPod(
                state, pod, folder.resolve("operator"), OPERATOR_ADDRESS, List.of())) {
      start(operator, OPERATOR_ADDRESS + ":8080/readyz");
      Wait.until("the lease").untilAsserted(() -> assertThat(operator.log()).contains("Leading"));
      cluster.apply(UNSCHEDULED);
      serveEveryCodec(
          state,
          Wait.until("the broker's pod")
              .until(() -> Kubernetes.get(Pod.class, NAMESPACE, "main-nodes-0"), Objects::nonNull));
      assertThat(operator.log()).doesNotContain("ERROR", "Read-only file system");
    } finally {
      CLIENT.resource(pod).delete();
      CLIENT.leases().inNamespace(Castellan.NAMESPACE).withName("castellan").delete();
      Castellan.start();
    }
  }

  private void serveEveryCodec(Path state, Pod pod) throws Exception {
    List<String> names =
        List.of(NAMES.podHost("main-nodes-0"), NAMES.headlessHost(), NAMES.bootstrapHost());
    try (var broker =
        new BubblewrapPod(state, pod, folder.resolve("broker"), BROKER_ADDRESS, names)) {
      start(broker, BROKER_ADDRESS + ":" + ClusterNames.HEALTH_PORT + "/ready");
      tool(broker, "", "kafka-topics.sh --create --partitions 1");
      for (String codec : CODECS) {
        tool(broker, codec, "kafka-console-producer.sh --sync --compression-codec " + codec);
      }
      assertThat(
              tool(
                      broker,
                      "",
                      "kafka-console-consumer.sh --partition 0 --offset earliest --max-messages 4 --timeout-ms 30000")
                  .lines())
          .containsAll(CODECS);
      assertThat(broker.log())
          .contains("Founding the quorum")
          .doesNotContain("ERROR", "Read-only file system");
    }
  }

  private static Pod unscheduledOperator() {
    Deployment deployment = Kubernetes.get(Deployment.class, Castellan.NAMESPACE, "castellan");
    return new PodBuilder()
        .withNewMetadata()
        .withNamespace(Castellan.NAMESPACE)
        .withName("in-bubblewrap")
        .endMetadata()
        .withNewSpecLike(deployment.getSpec().getTemplate().getSpec())
        .addToNodeSelector("runtime", "bubblewrap")
        .endSpec()
        .build();
  }

  private static void start(BubblewrapPod pod, String probe) throws IOException {
    assertThat(Command.run(pod.enter("id", "-u")).strip()).isEqualTo(BubblewrapPod.USER);
    assertThat(Command.attempt("", pod.enter("touch", "/opt/file")).err()).contains("Read-only");
    // In a user namespace the user seems to own root's files, so their modes must speak for it.
    try (Stream<Path> files = Files.walk(pod.imageRoot())) {
      assertThat(files.skip(1).filter(file -> !isOpenToAll(file))).isEmpty();
    }
    pod.start();
    Wait.until(probe).untilAsserted(() -> assertThat(status(probe)).as(pod::log).isEqualTo(200));
  }

  private static boolean isOpenToAll(Path file) {
    try {
      Set<PosixFilePermission> mode =
          Files.getPosixFilePermissions(file, LinkOption.NOFOLLOW_LINKS);
      return mode.contains(PosixFilePermission.OTHERS_READ)
          && (mode.contains(PosixFilePermission.OTHERS_EXECUTE)
              || !mode.contains(PosixFilePermission.OWNER_EXECUTE));
    } catch (IOException unreadable) {
      return false;
    }
  }

  private static int status(String probe) {
    try {
      var url = URI.create("http://" + probe).toURL();
      return ((HttpURLConnection) url.openConnection(Proxy.NO_PROXY)).getResponseCode();
    } catch (IOException notListening) {
      return 0;
    }
  }

  private static String tool(BubblewrapPod broker, String input, String command) {
    String line = command + " --topic codecs --bootstrap-server " + NAMES.bootstrapHost() + ":9092";
    return Command.attempt(input, broker.enter(line.split(" "))).require();
  }
}
