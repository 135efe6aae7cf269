package dev.castellan.e2e.security;

import static dev.castellan.e2e.security.Production.CLUSTER;
import static dev.castellan.e2e.security.Production.NAMESPACE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Traffic;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Certificates and CAs change under clients that never read their Secret again. Runs last. */
@Order(3)
class RenewalTest {
  @BeforeAll
  static void start() throws IOException {
    Production.start();
  }

  @Order(1)
  @Test
  void renewalAndCaReplacementUnderTrafficLoseNothingAndRestartNothing() throws Exception {
    CLUSTER.topic("traffic", "partitions: 3");
    String access =
        "access: [{topic: traffic, allow: [read, write]}, {topic: order.paid, allow: [read, write]}]";
    Login before =
        Production.user(NAMESPACE, "steady", "authentication: mtls\nlistener: mtls\n" + access);
    CLUSTER.awaitReady();
    Set<String> lives = podLives();
    try (Traffic traffic = new Traffic(CLUSTER, "traffic", before.java())) {
      patch("spec: {certificates: {validity: 90s, caOverlap: 1h}}");
      Instant expiry =
          Wait.until("a short certificate")
              .until(
                  () -> nodeCertificate().getNotAfter().toInstant(),
                  end -> end.isBefore(Instant.now().plusSeconds(100)));
      Wait.until("it to expire")
          .pollInterval(Duration.ofSeconds(5))
          .until(
              () -> {
                // Each call opens new connections to every broker.
                CLUSTER.read("order.paid", before.java());
                return Instant.now().isAfter(expiry);
              });
      assertThat(nodeCertificate().getNotAfter().toInstant()).isAfter(expiry);
      before.assertWorks("order.paid");

      patch(
          "metadata: {annotations: {%s: once}}\nspec: {certificates: {validity: 30d}}"
              .formatted(Annotations.REPLACE_CA));
      Wait.until("the old CA to be dropped")
          .until(
              () -> Login.secret(NAMESPACE, "main-ca-cert").get("ca.crt"),
              ca -> !ca.contains(before.files().get("ca.crt")));
      CLUSTER.awaitReady();
      before.assertWorks("order.paid");
      assertThat(podLives()).isEqualTo(lives);

      // A node that knows only the new CA rejoins, and the operator still reaches Kafka.
      Kubernetes.kubectl("delete", "pod", "main-nodes-1", "-n", NAMESPACE);
      CLUSTER.topic("after-replacement", "partitions: 3");
      Wait.until("the node to rejoin")
          .until(() -> CLUSTER.pods().stream().filter(Readiness::isPodReady).count() == 3);
      System.out.println(traffic.assertNothingLost() + " records acknowledged, none lost");
      assertThat(traffic.errors()).isEmpty();
    }
    patch("spec: {certificates: {caOverlap: 0s}}");
    CLUSTER.awaitReady();
    before.assertRefused("order.paid", SslAuthenticationException.class, "ssl");
    Login.of(NAMESPACE, "steady").assertWorks("order.paid");
  }

  @Order(2)
  @Test
  void anIdleClusterCausesNoWrites() {
    CLUSTER.awaitReady();
    Wait.until("a pass that writes nothing")
        .atMost(Duration.ofSeconds(70))
        .until(
            () -> {
              long writes =
                  requests("secrets|services|networkpolicies|kafkausers", "PUT|POST|PATCH|APPLY");
              long passes = requests("networkpolicies", "GET");
              Wait.until("two more passes")
                  .pollInterval(Duration.ofSeconds(2))
                  .until(() -> requests("networkpolicies", "GET") >= passes + 2);
              return requests("secrets|services|networkpolicies|kafkausers", "PUT|POST|PATCH|APPLY")
                  == writes;
            });
  }

  @Order(3)
  @Test
  void noPasswordOrKeyIsInALogEventStatusOrConfigMap() {
    String visible =
        Castellan.log()
            + CLUSTER.pods().stream()
                .map(pod -> CLUSTER.log(pod.getMetadata().getName()))
                .collect(Collectors.joining())
            + Kubernetes.kubectl(
                "get", "events,configmaps,castellan,statefulsets", "-A", "-o", "yaml");
    List<String> secrets = new ArrayList<>(List.of("PRIVATE KEY"));
    for (Secret secret : Kubernetes.CLIENT.secrets().inNamespace(NAMESPACE).list().getItems()) {
      Login.secret(NAMESPACE, secret.getMetadata().getName())
          .forEach(
              (key, text) -> {
                if (key.equals("password")) {
                  secrets.add(text);
                } else if (text.startsWith("-----BEGIN PRIVATE KEY")) {
                  secrets.add(text.lines().toList().get(1));
                }
              });
    }
    assertThat(secrets).hasSizeGreaterThan(5).noneMatch(visible::contains);
    assertThat(Castellan.log()).doesNotContainIgnoringCase("forbidden");
  }

  /** The API server's own count. */
  private static long requests(String resources, String verbs) {
    Pattern line =
        Pattern.compile(
            "apiserver_request_total\\{.*[,{]resource=\"("
                + resources
                + ")\".*verb=\"("
                + verbs
                + ")\".*} (\\d+)");
    return Kubernetes.kubectl("get", "--raw", "/metrics")
        .lines()
        .map(line::matcher)
        .filter(Matcher::matches)
        .mapToLong(found -> Long.parseLong(found.group(3)))
        .sum();
  }

  private static void patch(String patch) {
    Kubernetes.patch(KafkaCluster.class, NAMESPACE, "main", patch);
  }

  private static Set<String> podLives() {
    return CLUSTER.pods().stream()
        .map(pod -> pod.getStatus().getContainerStatuses().get(0).getContainerID())
        .collect(Collectors.toSet());
  }

  private static X509Certificate nodeCertificate() throws CertificateException {
    String pem = Login.secret(NAMESPACE, "main-node-tls").get("node.pem");
    return (X509Certificate)
        CertificateFactory.getInstance("X.509")
            .generateCertificate(
                new ByteArrayInputStream(
                    pem.substring(pem.indexOf("-----BEGIN CERTIFICATE")).getBytes(UTF_8)));
  }
}
