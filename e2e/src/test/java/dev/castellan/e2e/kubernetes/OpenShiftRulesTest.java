package dev.castellan.e2e.kubernetes;

import static dev.castellan.e2e.harness.Kubernetes.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Pods are admitted where their user and group must come from the namespace's range. */
class OpenShiftRulesTest {
  private static final String NAMESPACE = "ranged";
  private static final String POLICY = "e2e/src/test/resources/kubernetes/restricted-v2.yaml";
  private static final TestCluster CLUSTER = new TestCluster(NAMESPACE, "main");

  @BeforeAll
  static void enforceTheRange() {
    Kubernetes.namespace(NAMESPACE, Map.of("scc", "restricted-v2"));
    Kubernetes.kubectl(
        "annotate",
        "namespace",
        NAMESPACE,
        "openshift.io/sa.scc.uid-range=1000680000/10000",
        "openshift.io/sa.scc.supplemental-groups=1000680000/10000");
    Kubernetes.kubectl("apply", "-f", POLICY);
    PodSpec fixedUser = operatorPod();
    fixedUser.getSecurityContext().setRunAsUser(1000L);
    Wait.until("the policy to refuse a fixed user")
        .untilAsserted(() -> assertThat(dryRun(fixedUser).all()).contains("runAsUser must be in"));
  }

  @AfterAll
  static void cleanUp() {
    Kubernetes.kubectl("delete", "-f", POLICY);
    CLUSTER.close();
  }

  @Test
  @Tag("slice")
  void theChartsPodIsAdmitted() {
    assertThat(dryRun(operatorPod()).all()).contains("created (server dry run)");
  }

  @Test
  void kafkaRuns() {
    CLUSTER.apply(TestCluster.nodes(1));
    CLUSTER.awaitReady();
    assertThat(CLUSTER.pods().get(0).getSpec().getSecurityContext().getRunAsGroup()).isNull();
  }

  /** As the chart installed it, but for the account, which is in another namespace. */
  private static PodSpec operatorPod() {
    return Kubernetes.get(Deployment.class, Castellan.NAMESPACE, "castellan")
        .getSpec()
        .getTemplate()
        .getSpec()
        .edit()
        .withServiceAccount(null)
        .withServiceAccountName(null)
        .build();
  }

  private static Command dryRun(PodSpec spec) {
    Pod pod =
        new PodBuilder()
            .withNewMetadata()
            .withName("operator")
            .endMetadata()
            .withSpec(spec)
            .build();
    return Command.attempt(
        CLIENT.getKubernetesSerialization().asJson(pod),
        "kubectl",
        "create",
        "--dry-run=server",
        "-n",
        NAMESPACE,
        "-f",
        "-");
  }
}
