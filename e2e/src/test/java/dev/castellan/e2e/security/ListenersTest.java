package dev.castellan.e2e.security;

import static dev.castellan.e2e.security.Production.CLUSTER;
import static dev.castellan.e2e.security.Production.NAMESPACE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import java.io.IOException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of listener, with Java's client and with kcat. */
@Order(1)
class ListenersTest {
  private static final String ACCESS = "access: [{topic: order.paid, allow: [read, write]}]\n";

  @BeforeAll
  static void start() throws IOException {
    Production.start();
    Production.user(NAMESPACE, "anyone", "principalName: ANONYMOUS\n" + ACCESS);
  }

  @Tag("slice")
  @Execution(ExecutionMode.CONCURRENT)
  @ParameterizedTest
  @CsvSource({
    "apps, scram-sha-512",
    "scram-clear, scram-sha-512",
    "mtls, mtls",
    "np-scram, scram-sha-512",
    "np-mtls, mtls",
    "outside, mtls"
  })
  void aUsersSecretWorksAsItIs(String listener, String authentication) {
    Login login =
        Production.user(
            NAMESPACE,
            "via-" + listener,
            "listener: %s\nauthentication: %s\n%s".formatted(listener, authentication, ACCESS));
    assertThat(login.files())
        .containsEntry("bootstrap.servers", Production.address(listener).bootstrapServers());
    login.assertWorks("order.paid");
  }

  @Execution(ExecutionMode.CONCURRENT)
  @ParameterizedTest
  @ValueSource(strings = {"plain", "tls", "np-plain"})
  void statusTellsAClientWithoutCredentialsAllItNeeds(String listener) {
    var address = Production.address(listener);
    Login.anonymous(
            address.bootstrapServers(),
            address.caSecret() == null
                ? null
                : Login.secret(NAMESPACE, address.caSecret()).get("ca.crt"))
        .assertWorks("order.paid");
  }

  @Test
  void kafkasToolsInAPodTakeTheSecretAsItIs() {
    Login billing = Login.of(NAMESPACE, "billing");
    assertThat(
            CLUSTER
                .exec(
                    "main-nodes-0",
                    billing.files().get("client.properties"),
                    "sh",
                    "-c",
                    "cat >tmp/client.properties && kafka-topics.sh --bootstrap-server main-bootstrap:9093 --command-config tmp/client.properties --list")
                .require())
        .contains("order.paid")
        .doesNotContain("shop.orders");
  }

  @Test
  void theUsersOwnCertificateIsReloadedWhenItsSecretChanges() throws IOException {
    Production.user(NAMESPACE, "via-own", "listener: own\n" + ACCESS).assertWorks("order.paid");
    Production.issueOwnCertificate();
    String ca = Login.secret(NAMESPACE, "own").get("ca.crt");
    Wait.until("the new CA in the user's Secret")
        .until(() -> Login.secret(NAMESPACE, "via-own").get("ca.crt").equals(ca));
    Login renewed = Login.of(NAMESPACE, "via-own");
    Wait.until("every broker to serve the new certificate")
        .until(() -> CLUSTER.read("order.paid", renewed.java()) != null);
    renewed.assertWorks("order.paid");
  }

  @Test
  void deletedServicesComeBackAtTheSameAddress() {
    CLUSTER.awaitReady();
    int port =
        Kubernetes.get(Service.class, NAMESPACE, "main-np-scram-1")
            .getSpec()
            .getPorts()
            .get(0)
            .getNodePort();
    Kubernetes.kubectl(
        "delete", "-n", NAMESPACE, "service/main-np-scram-1", "networkpolicy/main-kafka");
    Wait.until("the Service")
        .until(
            () ->
                Kubernetes.get(Service.class, NAMESPACE, "main-np-scram-1")
                        .getSpec()
                        .getPorts()
                        .get(0)
                        .getNodePort()
                    == port);
    assertThat(
            Kubernetes.get(NetworkPolicy.class, NAMESPACE, "main-kafka")
                .getSpec()
                .getIngress()
                .get(0)
                .getPorts())
        .extracting(rule -> rule.getPort().getIntVal())
        .containsExactly(9088, 9089, 9090, 9091);
  }
}
