package dev.castellan.e2e.kubernetes;

import static dev.castellan.e2e.harness.Kubernetes.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.user.KafkaUser;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** One node, in a namespace with a LimitRange, where owner references are enforced. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class AdmittedPodsTest {
  private static final String NAMESPACE = "limited";
  private static final String POD = "main-nodes-0";
  private static final TestCluster CLUSTER = new TestCluster(NAMESPACE, "main");
  private static final String USER =
      TestCluster.manifest("KafkaUser", "app", "authentication: scram-sha-512");

  /** The placeholder takes further fields of the pod. */
  private static final String SPEC =
      """
      listeners:
        - {name: apps, port: 9093, tls: true, authentication: scram-sha-512}
      pools:
        - name: nodes
          roles: [controller, broker]
          replicas: 1
          storage: {size: 1Gi}
          podTemplate:
            spec:
              %s
              containers:
                - name: kafka
                  env:
                    - name: JAVA_TOOL_OPTIONS
                      value: -XX:TieredStopAtLevel=1 -XX:ActiveProcessorCount=1 -XX:+PrintCommandLineFlags
      """;

  @BeforeAll
  static void start() {
    Kubernetes.namespace(NAMESPACE, Map.of());
    Kubernetes.apply(
        NAMESPACE,
        """
        apiVersion: v1
        kind: LimitRange
        metadata: {name: defaults}
        spec:
          limits: [{type: Container, default: {memory: 800Mi}}]
        """);
    CLUSTER.apply(SPEC.formatted(""));
    CLUSTER.awaitReady();
  }

  @AfterAll
  static void stop() {
    CLUSTER.close();
  }

  @Test
  @Order(1)
  void kafkaRunsOnG1WithHalfOfTheLimitRangesMemory() {
    assertThat(CLUSTER.log(POD).lines().filter(line -> line.contains("-XX:MaxHeapSize")))
        .singleElement()
        .asString()
        .contains("-XX:MaxHeapSize=" + (400 << 20) + " ", "-XX:+UseG1GC");
    assertThat(CLUSTER.pods().get(0).getSpec().getContainers().get(0).getResources().getRequests())
        .containsOnlyKeys("cpu", "memory");
  }

  @Test
  @Order(2)
  void plainApplyRemovesAField() {
    CLUSTER.apply(SPEC.formatted("securityContext: {fsGroup: {$patch: delete}}"));
    CLUSTER.awaitReady();
    assertThat(CLUSTER.pods().get(0).getSpec().getSecurityContext().getFsGroup()).isNull();
  }

  @Test
  @Order(3)
  void objectsWithoutOwnersAreAdopted() {
    CLUSTER.apply(SPEC.formatted(""));
    CLUSTER.awaitReady();
    Kubernetes.apply(NAMESPACE, USER);
    Kubernetes.awaitReady(KafkaUser.class, NAMESPACE, "app");
    String password = Kubernetes.get(Secret.class, NAMESPACE, "app").getData().get("password");
    String pod = CLUSTER.pods().get(0).getMetadata().getUid();

    Kubernetes.kubectl("delete", "-n", NAMESPACE, "--cascade=orphan", "kafkauser/app");
    Kubernetes.kubectl("delete", "-n", NAMESPACE, "--cascade=orphan", "kafkacluster/main");
    assertThat(objects()).allMatch(object -> object.getMetadata().getOwnerReferences().isEmpty());
    CLUSTER.apply(SPEC.formatted(""));
    Kubernetes.apply(NAMESPACE, USER);

    CLUSTER.awaitReady();
    Kubernetes.awaitReady(KafkaUser.class, NAMESPACE, "app");
    assertThat(objects())
        .allMatch(object -> object.getMetadata().getOwnerReferences().size() == 1)
        .extracting(HasMetadata::getKind)
        .contains("Secret", "PodDisruptionBudget", "NetworkPolicy", "StatefulSet");
    assertThat(Kubernetes.get(Secret.class, NAMESPACE, "app").getData().get("password"))
        .isNotEmpty()
        .isEqualTo(password);
    assertThat(CLUSTER.pods().get(0).getMetadata().getUid()).isEqualTo(pod);
  }

  /** All but the CA's Secret, which never has an owner. */
  private static List<HasMetadata> objects() {
    return Stream.of(
            Secret.class, PodDisruptionBudget.class, NetworkPolicy.class, StatefulSet.class)
        .<HasMetadata>flatMap(
            kind -> CLIENT.resources(kind).inNamespace(NAMESPACE).list().getItems().stream())
        .filter(object -> !object.getMetadata().getName().equals("main-ca"))
        .toList();
  }
}
