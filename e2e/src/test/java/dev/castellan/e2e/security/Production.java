package dev.castellan.e2e.security;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.crds.cluster.KafkaClusterStatus.ListenerAddress;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * manifests/production.yaml on three small nodes, with a listener of each kind. The suite's classes
 * share it.
 */
final class Production {
  static final String NAMESPACE = "kafka";
  static final TestCluster CLUSTER = new TestCluster(NAMESPACE, "main");
  private static final String MORE_LISTENERS =
      """
      - {name: plain, port: 9092}
      - {name: tls, port: 9095, tls: true}
      - {name: scram-clear, port: 9096, authentication: scram-sha-512}
      - {name: mtls, port: 9097, authentication: mtls}
      - {name: np-plain, port: 9098, type: nodeport, tls: false, authentication: none}
      - {name: np-scram, port: 9099, type: nodeport, tls: true, authentication: scram-sha-512}
      - {name: np-mtls, port: 9100, type: nodeport, tls: true, authentication: mtls}
      - {name: own, port: 9101, tls: true, authentication: scram-sha-512, certificateSecret: own}
      """;

  private static boolean started;

  private Production() {}

  static synchronized void start() throws IOException {
    if (started) {
      return;
    }
    started = true;
    Kubernetes.namespace(NAMESPACE, Map.of());
    issueOwnCertificate();
    Kubernetes.namespace("shop", Map.of("kafka", "main"));
    Kubernetes.kubectl("apply", "--dry-run=server", "-f", "manifests/production.yaml");
    String example = Files.readString(Path.of("manifests/production.yaml"));
    Command.attempt(
            Stream.of(example.split("(?m)^---$"))
                .map(Production::shrink)
                .collect(Collectors.joining("\n")),
            "kubectl",
            "apply",
            "-f",
            "-")
        .require();

    actAsLoadBalancer();
    CLUSTER.awaitReady();
    Kubernetes.awaitReady(KafkaTopic.class, NAMESPACE, "order.paid");
  }

  /**
   * Puts a new self-signed certificate in the Secret "own", with an RSA key in PKCS #1 as
   * cert-manager writes it.
   */
  static void issueOwnCertificate() throws IOException {
    Login made =
        Login.selfSigned("own", "DNS:*.main-headless.kafka.svc,DNS:main-bootstrap.kafka.svc");
    Kubernetes.CLIENT
        .resource(
            new SecretBuilder()
                .withNewMetadata()
                .withNamespace(NAMESPACE)
                .withName("own")
                .endMetadata()
                .withType("kubernetes.io/tls")
                .withStringData(made.files())
                .build())
        .createOr(secret -> secret.update());
  }

  /** Applies a KafkaUser without waiting for it. */
  static void applyUser(String namespace, String name, String spec) {
    Kubernetes.apply(
        namespace,
        TestCluster.manifest(
            "KafkaUser", name, "cluster: {name: main, namespace: kafka}\n" + spec));
  }

  static Login user(String namespace, String name, String spec) {
    applyUser(namespace, name, spec);
    return Login.of(namespace, name);
  }

  static ListenerAddress address(String listener) {
    return CLUSTER.resource().status().listeners().stream()
        .filter(address -> address.name().equals(listener))
        .findFirst()
        .orElseThrow();
  }

  private static String shrink(String document) {
    JsonNode resource = Serialization.unmarshal(document, JsonNode.class);
    if (resource.get("kind").asText().equals("KafkaCluster")) {
      ObjectNode spec = (ObjectNode) resource.get("spec");
      spec.setAll(
          Serialization.unmarshal(
              TestCluster.nodes(3) + "config: {num.network.threads: 1}", ObjectNode.class));
      Serialization.unmarshal("more:\n" + MORE_LISTENERS, JsonNode.class)
          .get("more")
          .forEach(spec.withArrayProperty("listeners")::add);
    }
    return resource.toString();
  }

  /**
   * This Kubernetes has no load balancers, so each Service is given its own cluster address as one.
   */
  private static void actAsLoadBalancer() {
    for (String target : List.of("bootstrap", "0", "1", "2")) {
      String name = "main-outside-" + target;
      String address =
          Wait.until(name)
              .until(() -> Kubernetes.get(Service.class, NAMESPACE, name), Objects::nonNull)
              .getSpec()
              .getClusterIP();
      Kubernetes.kubectl(
          "patch",
          "service",
          name,
          "-n",
          NAMESPACE,
          "--subresource=status",
          "--type=merge",
          "-p",
          "{\"status\":{\"loadBalancer\":{\"ingress\":[{\"ip\":\"" + address + "\"}]}}}");
    }
  }
}
