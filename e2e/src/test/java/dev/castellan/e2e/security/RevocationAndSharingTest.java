package dev.castellan.e2e.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Access that ends, and access across namespaces, with Java's client and with kcat. */
@Order(0)
class RevocationAndSharingTest {
  private static final Duration LIMIT = Duration.ofSeconds(15);
  private static final String SPEC =
      TestCluster.nodes(1)
          + """
          authorization: %s
          tenants: [{namespaceSelector: {matchLabels: {tenant-of: %s}}}]
          listeners:
            - {name: scram, port: 9093, tls: true, authentication: scram-sha-512}
            - {name: mtls, port: 9094, tls: true, authentication: mtls}
          """;
  private static final String MTLS = "authentication: mtls";
  private static final String TOPIC = "order.paid";
  private static final String DENIED = "authorization failed";

  private TestCluster cluster;

  @Test
  void revokedCredentialsAreRefusedWithoutAcls() {
    try (TestCluster open = TestCluster.start("open", SPEC.formatted("none", "open"))) {
      cluster = open;
      cluster.topic(TOPIC, "partitions: 1");

      Login first = user("open", "app", MTLS);
      assertEnds(
          "deleting an mtls user",
          first,
          TOPIC,
          () -> Kubernetes.delete(KafkaUser.class, "open", "app"));
      Kubernetes.awaitGone(KafkaUser.class, "open", "app");
      Login second = user("open", "app", MTLS);
      assertDenied(first, TOPIC);
      assertEnds(
          "rotating",
          second,
          TOPIC,
          () -> Kubernetes.annotate(KafkaUser.class, "open", "app", Annotations.ROTATE, "1"));
      assertEnds(
          "a switch to SCRAM",
          Login.of("open", "app"),
          TOPIC,
          () -> user("open", "app", "authentication: scram-sha-512"));

      Login scram = Login.of("open", "app");
      assertOpenConnectionEnds(
          "deleting a SCRAM user",
          scram,
          TOPIC,
          () -> Kubernetes.delete(KafkaUser.class, "open", "app"));
      scram.assertRefused(TOPIC, SaslAuthenticationException.class, "authentication failed");

      Kubernetes.namespace("guest", Map.of("tenant-of", "open"));
      assertEnds(
          "loss of tenancy",
          user("guest", "app", MTLS),
          TOPIC,
          () -> Kubernetes.kubectl("label", "namespace", "guest", "tenant-of-"));
      Kubernetes.kubectl("delete", "namespace", "guest");

      assertThat(
              cluster
                  .log("main-nodes-0")
                  .lines()
                  .filter(line -> line.contains("is revoked"))
                  .count())
          .isBetween(1L, 10L);
      usersThatWentWhileTheClusterWasAwayAreRemoved();
    }
  }

  private void usersThatWentWhileTheClusterWasAwayAreRemoved() {
    Login mtls = user("open", "by-certificate", MTLS);
    Login scram = user("open", "by-password", "authentication: scram-sha-512");
    Secret backup = Kubernetes.get(Secret.class, "open", "by-certificate");

    Kubernetes.kubectl("delete", "ckc", "main", "-n", "open");
    Kubernetes.kubectl("delete", "cku", "--all", "-n", "open");
    Wait.until("the pods to go").until(() -> cluster.pods().isEmpty());
    Kubernetes.awaitGone(Secret.class, "open", "by-certificate");
    Castellan.restart();
    cluster.apply(SPEC.formatted("none", "open"));
    Kubernetes.awaitReady(KafkaCluster.class, "open", "main");
    timed(
        "the removal after the cluster is Ready",
        () ->
            List.of("by-certificate", "by-password")
                .forEach(
                    name -> Kubernetes.awaitEvent("open", "main", "open/" + name + " is gone")));
    assertDenied(mtls, TOPIC);
    scram.assertRefused(TOPIC, SaslAuthenticationException.class, "authentication failed");

    Kubernetes.CLIENT
        .resource(
            new SecretBuilder()
                .withNewMetadata()
                .withNamespace("open")
                .withName("by-certificate")
                .withLabels(backup.getMetadata().getLabels())
                .endMetadata()
                .withData(backup.getData())
                .build())
        .create();
    user("open", "by-certificate", MTLS);
    mtls.assertWorks(TOPIC);
  }

  @Test
  void aTenantGetsAnothersTopicOnlyWhileItIsShared() {
    try (TestCluster closed = TestCluster.start("teams", SPEC.formatted("acl", "teams"))) {
      cluster = closed;
      List.of("order", "invoicing")
          .forEach(name -> Kubernetes.namespace(name, Map.of("tenant-of", "teams")));
      Login order = user("order", "app", "access: [{topic: 'order.*', allow: [all]}]");
      topic("order", "order.own", "");
      topic("teams", TOPIC, "");
      assertThatThrownBy(() -> order.write(TOPIC, "at once"))
          .isInstanceOf(TopicAuthorizationException.class);
      assertDenied(order, TOPIC);
      assertThat(order.kcat("", "-C", "-t", TOPIC, "-e", "-q").err()).containsIgnoringCase(DENIED);
      order.assertWorks("order.own");

      apply("invoicing", "KafkaUser", "app", "access: [{topic: order.own, allow: [read]}]");
      assertThat(
              Kubernetes.awaitReason(KafkaUser.class, "invoicing", "app", "NotAllowed").message())
          .contains("the topic order.own", "{namespace: invoicing, allow: [read]}");
      topic("order", "order.own", "sharedWith: [{namespace: invoicing, allow: [read]}]");
      Login reader = Login.of("invoicing", "app");
      order.write("order.own", "shared");
      assertThat(cluster.read("order.own", reader.java())).contains("shared");
      assertThat(reader.kcat("", "-C", "-t", "order.own", "-e", "-q").require()).contains("shared");
      assertDenied(reader, "order.own");

      topic("order", "order.own", "sharedWith: [{namespace: invoicing, allow: [read, write]}]");
      Login writer = user("invoicing", "app", "access: [{topic: order.own, allow: [read, write]}]");
      assertEnds("taking a share out", writer, "order.own", () -> topic("order", "order.own", ""));
      Command read = reader.kcat("", "-C", "-t", "order.own", "-e", "-q");
      assertThat(read.err()).containsIgnoringCase(DENIED);
      Kubernetes.awaitReason(KafkaUser.class, "invoicing", "app", "NotAllowed");
    }
    Kubernetes.kubectl("delete", "namespace", "order", "invoicing");
  }

  private void assertEnds(String what, Login login, String topic, Runnable step) {
    assertOpenConnectionEnds(what, login, topic, step);
    assertDenied(login, topic);
  }

  private void assertOpenConnectionEnds(String what, Login login, String topic, Runnable step) {
    login.assertWorks(topic);
    Map<String, Object> settings = new HashMap<>(login.java());
    settings.put("enable.idempotence", false);
    try (Producer<String, String> open = cluster.producer(settings)) {
      Runnable send = () -> Wait.result(open.send(new ProducerRecord<>(topic, "open")));
      send.run();
      timed(
          what,
          () -> {
            step.run();
            Wait.until("a refusal")
                .untilAsserted(
                    () ->
                        assertThatThrownBy(send::run)
                            .isInstanceOf(TopicAuthorizationException.class));
          });
    }
  }

  private static void assertDenied(Login login, String topic) {
    login.assertRefused(topic, TopicAuthorizationException.class, DENIED);
  }

  private static void timed(String what, Runnable step) {
    Instant start = Instant.now();
    step.run();
    Duration took = Duration.between(start, Instant.now());
    System.out.printf("%s took effect in %.1f s%n", what, took.toMillis() / 1000.0);
    assertThat(took).as(what).isLessThan(LIMIT);
  }

  private Login user(String namespace, String name, String spec) {
    apply(namespace, "KafkaUser", name, spec);
    return Login.of(namespace, name);
  }

  private void topic(String namespace, String name, String spec) {
    apply(namespace, "KafkaTopic", name, spec);
    Kubernetes.awaitReady(KafkaTopic.class, namespace, name);
  }

  private void apply(String namespace, String kind, String name, String spec) {
    Kubernetes.apply(
        namespace,
        TestCluster.manifest(
            kind,
            name,
            "cluster: {name: main, namespace: %s}\n%s".formatted(cluster.namespace(), spec)));
  }
}
