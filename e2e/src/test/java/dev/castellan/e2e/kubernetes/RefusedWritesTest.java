package dev.castellan.e2e.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.e2e.harness.AdmissionWebhook;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An admission webhook refuses the operator's writes, or is down. */
class RefusedWritesTest {
  private static final String NAMESPACE = "refused-writes";
  private static final String DENIAL = "a cost-center label is required";
  private static TestCluster cluster;

  @BeforeAll
  static void start() {
    cluster =
        TestCluster.start(
            NAMESPACE,
            TestCluster.nodes(1)
                + "listeners: [{name: apps, port: 9093, tls: true, authentication: scram-sha-512}]");
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  @Tag("slice")
  void aClusterQuotesTheWebhookAndItsBudgetStillFollows() throws Exception {
    try (var webhook = new AdmissionWebhook(NAMESPACE, "CREATE", "services", any -> DENIAL)) {
      Kubernetes.delete(Service.class, NAMESPACE, "main-bootstrap");
      assertThat(message(KafkaCluster.class, "main", "NotAllowed"))
          .contains(AdmissionWebhook.NAME, DENIAL);
      assertAnEarlierBudgetIsReplaced();

      webhook.becomeUnreachable();
      assertThat(message(KafkaCluster.class, "main", "ApiServerError"))
          .contains("failed calling webhook", AdmissionWebhook.NAME);
      assertAnEarlierBudgetIsReplaced();
    }
    cluster.awaitReady();
  }

  @Test
  void aRollQuotesTheWebhookThatKeepsItsPod() throws Exception {
    String pod = Kubernetes.get(Pod.class, NAMESPACE, "main-nodes-0").getMetadata().getUid();
    try (var webhook = new AdmissionWebhook(NAMESPACE, "DELETE", "pods", any -> DENIAL)) {
      Kubernetes.annotate(KafkaCluster.class, NAMESPACE, "main", Annotations.RESTART, "now");
      assertThat(message(KafkaCluster.class, "main", "NotAllowed"))
          .contains("Restarting pod", DENIAL);
    }
    cluster.awaitReady();
    assertThat(cluster.pods()).noneMatch(now -> now.getMetadata().getUid().equals(pod));
  }

  @Test
  void aClusterQuotesTheWebhookThatRefusesItsStatefulSetAPod() throws Exception {
    try (var webhook = new AdmissionWebhook(NAMESPACE, "CREATE", "pods", any -> DENIAL)) {
      Kubernetes.delete(Pod.class, NAMESPACE, "main-nodes-0");
      assertThat(message(KafkaCluster.class, "main", "NotAllowed"))
          .contains("creates no pod", "main-nodes-0", DENIAL);
    }
    cluster.awaitReady();
  }

  @Test
  void aUserQuotesTheWebhookButNotItsPassword() throws Exception {
    try (var webhook =
        new AdmissionWebhook(
            NAMESPACE,
            "CREATE",
            "secrets",
            secret -> {
              String encoded = secret.at("/data/password").asText();
              String password =
                  new String(Base64.getDecoder().decode(encoded), StandardCharsets.UTF_8);
              return "%s on <%s> <%s>".formatted(DENIAL, encoded, password);
            })) {
      Kubernetes.apply(
          NAMESPACE, TestCluster.manifest("KafkaUser", "app", "authentication: scram-sha-512"));
      assertThat(message(KafkaUser.class, "app", "NotAllowed"))
          .contains(DENIAL + " on <[hidden]> <[hidden]>");
    }
    Kubernetes.awaitReady(KafkaUser.class, NAMESPACE, "app");
  }

  @Test
  void topicsAndUsersSayWhyTheirFinalizerCannotBeWritten() throws Exception {
    cluster.topic("old", "partitions: 1");
    try (var webhook =
        new AdmissionWebhook(NAMESPACE, "UPDATE", "kafkatopics, kafkausers", any -> DENIAL)) {
      Kubernetes.apply(NAMESPACE, TestCluster.manifest("KafkaTopic", "new", "partitions: 1"));
      Kubernetes.apply(
          NAMESPACE, TestCluster.manifest("KafkaUser", "new", "authentication: scram-sha-512"));
      Kubernetes.patch(KafkaTopic.class, NAMESPACE, "old", "spec: {deletionPolicy: Retain}");
      Kubernetes.delete(KafkaTopic.class, NAMESPACE, "old");
      assertThat(message(KafkaTopic.class, "new", "NotAllowed"))
          .contains("add its finalizer", DENIAL);
      assertThat(message(KafkaTopic.class, "old", "NotAllowed"))
          .contains("remove its finalizer", DENIAL);
      assertThat(message(KafkaUser.class, "new", "NotAllowed")).contains(DENIAL);

      webhook.becomeUnreachable();
      assertThat(message(KafkaTopic.class, "new", "ApiServerError"))
          .contains("failed calling webhook");
      assertThat(message(KafkaUser.class, "new", "ApiServerError"))
          .contains("failed calling webhook");
    }
    Kubernetes.awaitReady(KafkaTopic.class, NAMESPACE, "new");
    Kubernetes.awaitReady(KafkaUser.class, NAMESPACE, "new");
    Kubernetes.awaitGone(KafkaTopic.class, NAMESPACE, "old");
  }

  /** Kubernetes refuses a budget that has both fields, so the one of release 0.1 must go. */
  private static void assertAnEarlierBudgetIsReplaced() {
    Kubernetes.patch(
        PodDisruptionBudget.class,
        NAMESPACE,
        "main-kafka",
        "spec: {minAvailable: null, maxUnavailable: 1}");
    Wait.until("the budget to be put back")
        .until(
            () -> Kubernetes.get(PodDisruptionBudget.class, NAMESPACE, "main-kafka").getSpec(),
            spec -> spec.getMaxUnavailable() == null && spec.getMinAvailable() != null);
  }

  private static String message(Class<? extends HasMetadata> kind, String name, String reason) {
    return Kubernetes.awaitReason(kind, NAMESPACE, name, reason).message();
  }
}
