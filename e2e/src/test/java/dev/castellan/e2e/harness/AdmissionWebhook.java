package dev.castellan.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.function.Function;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Assumptions;

/**
 * A validating admission webhook, served from this process, for the writes of the operator and the
 * StatefulSet controller in one namespace. Like most policy engines, it gives its denials no code.
 */
public final class AdmissionWebhook implements AutoCloseable {
  public static final String NAME = "policy.example.com";

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String PASSWORD = "password";
  private static final String PROBE = "webhook-probe";
  private static final String CONFIGURATION =
      """
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingWebhookConfiguration
      metadata: {name: %1$s}
      webhooks:
        - name: %2$s
          admissionReviewVersions: [v1]
          sideEffects: None
          failurePolicy: Fail
          clientConfig: {url: 'https://127.0.0.1:%3$d/', caBundle: %4$s}
          namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %1$s}}
          rules:
            - {apiGroups: ['*'], apiVersions: ['*'], operations: [%5$s], resources: [%6$s]}
            - {apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [serviceaccounts]}
          matchConditions:
            - name: operator
              expression: request.name == '%7$s' || request.userInfo.username.startsWith('system:serviceaccount:%8$s:') || request.userInfo.username.endsWith(':statefulset-controller')
      """;

  private final String namespace;
  private final HttpsServer server;
  private final Function<JsonNode, String> denial;

  /**
   * Returns once the API server calls it.
   *
   * @param operations such as "CREATE, UPDATE"
   * @param resources such as "secrets, statefulsets"
   * @param denial the message with which an object is refused
   */
  public AdmissionWebhook(
      String namespace, String operations, String resources, Function<JsonNode, String> denial)
      throws IOException, GeneralSecurityException {
    Assumptions.assumeTrue(Pods.areProcesses(), "this needs an API server on this machine");
    this.namespace = namespace;
    this.denial = denial;
    KeyStore keys = selfSigned();
    KeyManagerFactory managers = KeyManagerFactory.getInstance("PKIX");
    managers.init(keys, PASSWORD.toCharArray());
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(managers.getKeyManagers(), null, null);
    server = HttpsServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    server.createContext("/", this::review);
    server.start();
    String certificate =
        "-----BEGIN CERTIFICATE-----\n%s\n-----END CERTIFICATE-----\n"
            .formatted(
                Base64.getMimeEncoder().encodeToString(keys.getCertificate("mykey").getEncoded()));
    String bundle = Base64.getEncoder().encodeToString(certificate.getBytes(UTF_8));
    int port = server.getAddress().getPort();
    Kubernetes.apply(
        namespace,
        CONFIGURATION.formatted(
            namespace, NAME, port, bundle, operations, resources, PROBE, Castellan.NAMESPACE));
    Wait.until("the webhook to be called").until(this::isCalled);
  }

  /** Stops the server and leaves it registered, as when a policy engine's pods are down. */
  public void becomeUnreachable() {
    server.stop(0);
  }

  private boolean isCalled() {
    return Command.attempt(
            "", "kubectl", "create", "serviceaccount", PROBE, "-n", namespace, "--dry-run=server")
        .err()
        .contains(NAME);
  }

  private void review(HttpExchange exchange) throws IOException {
    ObjectNode review = (ObjectNode) JSON.readTree(exchange.getRequestBody());
    JsonNode request = review.remove("request");
    review
        .putObject("response")
        .put("uid", request.get("uid").asText())
        .put("allowed", false)
        .putObject("status")
        .put("message", denial.apply(request.path("object")));
    byte[] body = JSON.writeValueAsBytes(review);
    exchange.getResponseHeaders().set("Content-Type", "application/json");
    exchange.sendResponseHeaders(200, body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }

  private static KeyStore selfSigned() throws IOException, GeneralSecurityException {
    Path folder = Files.createTempDirectory("webhook");
    Path file = folder.resolve("keys");
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    String generate = " -genkeypair -keyalg EC -dname CN=webhook -ext san=ip:127.0.0.1 -storepass ";
    Command.run((keytool + generate + PASSWORD + " -keystore " + file).split(" "));
    KeyStore keys = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    Files.delete(file);
    Files.delete(folder);
    return keys;
  }

  @Override
  public void close() {
    Kubernetes.kubectl("delete", "validatingwebhookconfiguration", namespace);
    Wait.until("the webhook to be dropped").until(() -> !isCalled());
    server.stop(0);
  }
}
