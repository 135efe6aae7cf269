package dev.castellan.e2e.kubernetes;

import static dev.castellan.e2e.harness.Kubernetes.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.net.URL;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The operator's connections to the API server are dropped, and nobody tells it. */
class SilentWatchesTest {
  private static final String NAMESPACE = "silent";
  private static final String NO_CLUSTER = "cluster: {name: absent}";

  @Test
  void everyWatchComesBackWithoutARestart() throws Exception {
    Pods.state();
    URL server = CLIENT.getMasterUrl();
    Kubernetes.namespace(NAMESPACE, Map.of());
    try (ForgetfulProxy proxy = new ForgetfulProxy(server.getHost(), server.getPort())) {
      restartWith("KUBERNETES_MASTER=https://%s:%d".formatted(server.getHost(), proxy.port()));
      assertThat(proxy.connections()).as("one for each watch").isGreaterThan(10);

      proxy.forget();
      apply("KafkaTopic", NO_CLUSTER);
      apply("KafkaUser", NO_CLUSTER);
      apply("KafkaCluster", TestCluster.nodes(1) + "rack: {topologyKey: 'no key'}");
      setLevel("loud");

      Wait.until("every change to be seen")
          .atMost(Duration.ofMinutes(2))
          .pollInterval(Duration.ofSeconds(2))
          .untilAsserted(
              () -> {
                assertHasStatus(KafkaTopic.class);
                assertHasStatus(KafkaUser.class);
                assertHasStatus(KafkaCluster.class);
                assertThat(Castellan.log()).contains("is not a log level");
              });
      assertThat(
              Castellan.pods().get(0).getStatus().getContainerStatuses().get(0).getRestartCount())
          .isZero();
      Castellan.stop();
    } finally {
      setLevel("info");
      CLIENT.namespaces().withName(NAMESPACE).delete();
      restartWith("KUBERNETES_MASTER-");
    }
  }

  private static void restartWith(String variable) {
    Castellan.stop();
    Kubernetes.kubectl("set", "env", "-n", Castellan.NAMESPACE, "deployment/castellan", variable);
    Castellan.start();
  }

  private static void apply(String kind, String spec) {
    Kubernetes.apply(NAMESPACE, TestCluster.manifest(kind, "unseen", spec));
  }

  private static void setLevel(String level) {
    Kubernetes.patch(
        ConfigMap.class, Castellan.NAMESPACE, "castellan-logging", "data: {level: " + level + "}");
  }

  private static void assertHasStatus(Class<? extends HasMetadata> kind) {
    assertThat(Kubernetes.ready(Kubernetes.get(kind, NAMESPACE, "unseen")))
        .as(kind.getSimpleName())
        .isPresent();
  }
}
