package dev.castellan.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** lint on a cluster together with its tenants' topics and users. */
class LintTenantsTest {
  private static final String ANY_TENANT = "{namespaceSelector: {matchLabels: {kafka: main}}}";
  private static final String READS_ORDERS = user("billing", "app", "shop.orders", "read");

  @Test
  void anothersTopicNeedsAShareOfThatOperation() {
    String shared =
        topic("shop", "shop.orders", "sharedWith: [{namespace: billing, allow: [read]}]");

    assertThat(lint(0, cluster(ANY_TENANT), shared, READS_ORDERS)).contains("0 errors, 0 warnings");
    assertThat(lint(1, cluster(ANY_TENANT), topic("shop", "shop.orders", ""), READS_ORDERS))
        .contains("the topic shop.orders", "{namespace: billing, allow: [read]}");
    assertThat(lint(1, cluster(ANY_TENANT), shared, user("billing", "app", "shop.orders", "write")))
        .contains("asks for write on the topic shop.orders");
  }

  @Test
  void whatTheFilesDoNotShowIsNoError() {
    assertThat(lint(0, READS_ORDERS)).contains("0 errors, 0 warnings");
    assertThat(lint(0, cluster(ANY_TENANT), READS_ORDERS))
        .contains("warning", "Add that KafkaTopic");
  }

  @Test
  void aPrefixDoesNotReachAnothersTopicWithinIt() {
    String paid = topic("kafka", "order.paid", "");

    assertThat(lint(1, cluster(ANY_TENANT), paid, user("order", "app", "order.paid", "read")))
        .contains("names a topic of another namespace");
    assertThat(lint(0, cluster(ANY_TENANT), paid, user("order", "app", "order.*", "read")))
        .contains("warning", "other namespaces' topics within order.*");
  }

  @Test
  void aNameMustFitSomeRuleThatCanSelectItsNamespace() {
    String two =
        cluster(ANY_TENANT + ", {namespaceSelector: {matchLabels: {old: 'yes'}}, prefix: old.}");
    String old = topic("shop", "old.orders", "");
    String namespace =
        "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {kafka: main}}}";
    String byName =
        cluster("{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: billing}}}");

    assertThat(lint(0, two, old)).contains("0 errors");
    assertThat(lint(1, two, old, namespace)).contains("start with \"shop.\"");
    assertThat(lint(1, two, user("shop", "app", "*", "read")))
        .contains("is outside this namespace's prefix");
    assertThat(lint(1, byName, old)).contains("does not admit namespace shop");
  }

  @Test
  void aShareListsOnlyOperationsOnTopics() {
    String share = "sharedWith: [{namespace: billing, allow: [idempotentWrite]}]";

    assertThat(lint(1, topic("shop", "shop.orders", share)))
        .contains("spec.sharedWith[0].allow has idempotentWrite");
  }

  @Test
  void aUserIsNotNamedLikeAClustersSecret() {
    assertThat(lint(1, cluster(ANY_TENANT), user("kafka", "main-ca", "t", "read")))
        .contains("metadata.name is reserved");
    assertThat(lint(0, cluster(ANY_TENANT), user("kafka", "other-ca", "t", "read")))
        .contains("warning", "metadata.name is reserved");
  }

  private static String lint(int exit, String... documents) {
    return Run.of(String.join("\n---\n", documents), "lint", "-f", "-").out(exit);
  }

  private static String cluster(String tenants) {
    return manifest(
        "KafkaCluster",
        "kafka",
        "main",
        "pools: [{name: a, roles: [controller, broker], replicas: 1}], listeners: [{name: apps, port: 9093, tls: true, authentication: scram-sha-512}], tenants: [%s]"
            .formatted(tenants));
  }

  private static String topic(String namespace, String name, String spec) {
    return manifest(
        "KafkaTopic", namespace, name, "cluster: {name: main, namespace: kafka}, " + spec);
  }

  private static String user(String namespace, String name, String topic, String operation) {
    return manifest(
        "KafkaUser",
        namespace,
        name,
        "cluster: {name: main, namespace: kafka}, access: [{topic: '%s', allow: [%s]}]"
            .formatted(topic, operation));
  }

  private static String manifest(String kind, String namespace, String name, String spec) {
    return "{apiVersion: castellan.dev/v1, kind: %s, metadata: {name: %s, namespace: %s}, spec: {%s}}"
        .formatted(kind, name, namespace, spec);
  }
}
