package dev.castellan.cli;

import static dev.castellan.cli.Installation.manifest;
import static dev.castellan.cli.Installation.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.core.marker.AclNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** access, and plan for users and removed files, on a cluster with logins and ACLs. */
class AccessAndPlanTest {
  private static final String MAIN = "cluster: {name: main, namespace: kafka}";
  private static final String ON_MAIN = MAIN + ", partitions: 1, replicationFactor: 1";
  private static final String CLUSTER =
      """
      apiVersion: castellan.dev/v1
      kind: KafkaCluster
      metadata: {name: main, namespace: kafka}
      spec:
        pools: [{name: nodes, roles: [controller, broker], replicas: 2}]
        listeners: [{name: apps, port: 9093, tls: true, authentication: scram-sha-512}]
        superUsers: [root]
        tenants: [{namespaceSelector: {matchLabels: {kafka: main}}, prefix: shop.}]
        topics: {massDeletion: {limit: 1}}
      """;
  private static final String ORDERS =
      labelled(
          manifest(
              "shop",
              "shop.orders",
              ON_MAIN + ", sharedWith: [{namespace: billing, allow: [read]}]"));
  private static final String CARTS = labelled(manifest("shop", "shop.carts", ON_MAIN));
  private static final String LEDGER =
      manifest("shop", "shop.ledger", ON_MAIN + ", deletionPolicy: Protect");
  private static final String WRITES = "{topic: \"shop.*\", allow: [write]}";
  private static final String CHECKOUT =
      labelled(user("shop", "checkout", "quotas: {produceRate: 1MiB}, access: [" + WRITES + "]"));
  private static final String READS = "{topic: shop.orders, allow: [read]}";
  private static final String INVOICES =
      user("billing", "invoices", "access: [" + READS + ", {group: shop.invoices, allow: [read]}]");

  private static SecureInstallation castellan;
  private static Laptop laptop;

  @BeforeAll
  static void start(@TempDir Path directory) throws Exception {
    castellan = new SecureInstallation(directory, CLUSTER, "shop", "billing", "ads");
    laptop = castellan.laptop;
    castellan.applyTopics(ORDERS, CARTS, LEDGER);
    castellan.applyUsers(
        CHECKOUT,
        INVOICES,
        user("ads", "spy", "access: [{topic: \"shop.*\", allow: [all]}]"),
        user("kafka", "root", ""),
        user("kafka", "cdc-connect", "access: [{topic: \"*\", allow: [read, write]}]")
            .replace(
                "namespace: kafka}\n",
                "namespace: kafka, ownerReferences: [{apiVersion: castellan.dev/v1, kind: KafkaConnect, name: cdc, uid: one}]}\n"));
    Admin admin = castellan.kafka.admin();
    admin.createTopics(List.of(new NewTopic("By_Hand", 1, (short) 1))).all().get();
    admin
        .createAcls(
            List.of(
                acl("User:cdc-connect", "*", AclOperation.WRITE, AclPermissionType.DENY),
                acl("User:legacy\u001b", "10.0.0.7", AclOperation.READ, AclPermissionType.ALLOW)))
        .all()
        .get();
    for (String topic : List.of("shop.orders", "shop.carts")) {
      patiently()
          .ignoreExceptions()
          .untilAsserted(() -> castellan.clients("shop", "checkout").write(topic, "a", "b"));
    }
    castellan.clients("billing", "invoices").read("shop.orders", 2);
  }

  @AfterAll
  static void stop() throws Exception {
    castellan.close();
  }

  @Test
  void accessNamesWhatAllowsEachPrincipalBesideItsLastUse() {
    assertThat(laptop.run("access shop.orders").out(0))
        .containsPattern(
            "User:shop.checkout +\\* +write,describe +- +\\w+ ago +KafkaUser shop/checkout: write topic shop\\.\\*")
        .containsPattern(
            "User:billing.invoices +\\* +read,describe +\\w+ ago +- +KafkaUser billing/invoices")
        .containsPattern(
            "User:cdc-connect .* KafkaConnect kafka/cdc: .*; hand-made ACL: denies write topic shop.orders")
        .containsPattern("User:legacy\\\\u001b +10.0.0.7 +read,describe .* hand-made ACL")
        .containsPattern("User:root .* KafkaCluster kafka/main: spec.superUsers")
        .containsPattern("User:ads.spy +\\* +nothing .* KafkaTopic shop/shop.orders: denies")
        .contains("The guard lets no client delete it")
        .doesNotContain("CastellanV1");
    assertThat(laptop.run("access By_Hand").out(0))
        .contains("User:root")
        .doesNotContain("checkout");
  }

  @ParameterizedTest
  @CsvSource({
    "shop,checkout,shop.checkout",
    "billing,invoices,billing.invoices",
    "kafka,cdc-connect,cdc-connect",
    "kafka,root,root"
  })
  void accessGivesTheOperationsThatKafkaDoes(String namespace, String user, String principal)
      throws Exception {
    Set<String> authorized;
    try (Admin admin = Admin.create(castellan.clients(namespace, user).settings())) {
      var options = new DescribeTopicsOptions().includeAuthorizedOperations(true);
      authorized =
          admin
              .describeTopics(List.of("shop.orders"), options)
              .allTopicNames()
              .get()
              .get("shop.orders")
              .authorizedOperations()
              .stream()
              .map(AclNames::camel)
              .collect(Collectors.toSet());
    }
    // The topic exists, and the guard refuses only the request that deletes.
    authorized.removeAll(Set.of("create", "delete"));

    assertThat(laptop.run("access shop.orders -o json").json(0).get("principals"))
        .filteredOn(entry -> entry.get("principal").asText().equals("User:" + principal))
        .flatMap(entry -> entry.get("operations").valueStream().map(JsonNode::asText).toList())
        .containsExactlyInAnyOrderElementsOf(authorized);
  }

  @Test
  void aTenantSeesOnlyWhoMayUseItsOwnTopics() {
    assertThat(laptop.run("access shop.orders -n shop").out(0))
        .contains("billing.invoices")
        .doesNotContain("spy");
    String asAds = " -n ads --cluster kafka/main";
    assertThat(laptop.run("access shop.orders" + asAds).error())
        .isEqualTo(laptop.run("access shop.ordery" + asAds).error().replace("ordery", "orders"));
  }

  @Test
  void planShowsWhatAUserGainsAndLosesAndWhomThatLocksOut() {
    assertThat(laptop.run("plan -f -", CHECKOUT + INVOICES).out(0)).contains("2 in sync");

    String narrower = CHECKOUT.replace("shop.*", "shop.carts").replace("1MiB", "2MiB");
    assertThat(laptop.run("plan -f -", narrower).out(2))
        .contains(
            "~ KafkaUser shop/checkout",
            "set quotas.produceRate to 2MiB (was 1MiB)",
            "allow write topic shop.carts",
            "revoke write topic shop.*",
            "! LOCKS OUT: client \"checkout-1\" (127.0.0.1), which wrote shop.orders")
        .doesNotContain("wrote shop.carts");

    String rotated =
        INVOICES.replace(
            "namespace: billing}", "namespace: billing, annotations: {castellan.dev/rotate: a}}");
    JsonNode step = laptop.run("plan -f - -o json", rotated).json(2).at("/users/0");
    assertThat(step.at("/changes/0").asText())
        .isEqualTo("revoke the password, and issue a new one");
    assertThat(step.at("/lockouts/0").asText()).contains("invoices-1", "read shop.orders");
  }

  @Test
  void planNamesTheMembersOfAGroupThatAUserLoses() throws Exception {
    try (var consumer =
        castellan.clients("billing", "invoices").with("group.id", "shop.invoices").consumer()) {
      consumer.subscribe(List.of("shop.orders"));
      patiently().until(() -> !consumer.poll(Duration.ofMillis(100)).isEmpty());

      assertThat(
              laptop
                  .run("plan -f -", user("billing", "invoices", "access: [" + READS + "]"))
                  .out(2))
          .contains("revoke read group shop.invoices", "which read in the group \"shop.invoices\"")
          .doesNotContain("which read shop.orders");
    }
  }

  @Test
  void onePlanCanShareATopicAndUseItOrCreateAClusterAndItsUser() {
    String reader = user("ads", "reader", "access: [{topic: shop.carts, allow: [read]}]");
    assertThat(laptop.run("plan -f -", reader).out(1)).contains("NotAllowed", "spec.sharedWith");

    String shared =
        CARTS.replace(
            "partitions: 1", "partitions: 1, sharedWith: [{namespace: ads, allow: [read]}]");
    assertThat(laptop.run("plan -f -", shared + reader).out(2))
        .contains(
            "share read with the namespace ads",
            "+ KafkaUser ads/reader",
            "allow read topic shop.carts");
    assertThat(
            laptop
                .run(
                    "plan -f -",
                    (CLUSTER + user("kafka", "first", "")).replace("name: main", "name: next"))
                .out(2))
        .contains("+ KafkaCluster kafka/next", "give the principal first a password");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      kafka | thief    | principalName: shop.checkout            | belongs to the KafkaUser shop/checkout
      kafka | root     | principalName: other                    | cannot change
      shop  | checkout | access: [{topic: other, allow: [read]}] | outside this namespace's prefix
      shop  | checkout | authentication: mtls                    | no such listener
      shop  | taken    | quotas: {}                              | Someone else has a Secret taken
      """)
  void planExitsOneForAUserThatWouldBeRefused(
      String namespace, String name, String spec, String refusal) {
    castellan.api.putSecret("shop", "taken", Map.of("password", "mine"));

    assertThat(laptop.run("plan -f -", user(namespace, name, spec)).out(1)).contains(refusal);
  }

  @Test
  void pruneShowsWhatRemovedFilesWouldDeleteAndChangesNothing() {
    assertThat(laptop.run("plan --prune -f -", ORDERS + CARTS + LEDGER + CHECKOUT).out(0))
        .doesNotContain("to delete");

    assertThat(laptop.run("plan --prune -f -", CARTS).out(2))
        .contains(
            "- shop.orders (KafkaTopic shop/shop.orders)",
            "wait until the topic has been idle for 5m",
            "grace period of 1d",
            "! DISCARDS DATA: up to 2 records.",
            "wait with Protected",
            "- KafkaUser shop/checkout",
            "revoke the password",
            "! LOCKS OUT: client \"checkout-1\"",
            "3 to delete (1 discarding data)")
        .doesNotContain("MassDeletionHeld", "billing/", "- KafkaCluster");
    assertThat(laptop.run("plan --prune -n shop -l app=shop -f -", "").out(2))
        .contains("wait for a person, with MassDeletionHeld", "3 to delete (2 discarding data)")
        .doesNotContain("ledger");
    assertThat(laptop.run("plan --prune -f -", "").out(2))
        .contains("- KafkaCluster kafka/main", "every client", "- KafkaUser kafka/root")
        .doesNotContain("cdc-connect");
    assertThat(
            castellan
                .api
                .client()
                .resources(KafkaTopic.class)
                .inNamespace("shop")
                .list()
                .getItems())
        .hasSize(3)
        .noneMatch(KafkaTopic::isMarkedForDeletion);
  }

  @Test
  void pruneTellsARenameOrABrokenFileFromARemoval() {
    String renamed =
        CARTS
            .replace("name: shop.carts", "name: carts")
            .replace("partitions: 1", "partitions: 1, topicName: shop.carts");
    assertThat(laptop.run("plan --prune -l app=shop -f -", ORDERS + renamed + CHECKOUT).out(2))
        .contains(
            "take the topic over from the KafkaTopic shop.carts", "passes to the KafkaTopic carts")
        .doesNotContain("DISCARDS");

    Run broken =
        laptop.run(
            "plan --prune -f -", ORDERS + CARTS.replace("partitions: 1", "partitions: many"));
    assertThat(broken.out(1)).doesNotContain("to delete");
    assertThat(broken.err()).contains("Deletions are not shown");
    assertThat(laptop.run("plan --prune -l app=a=b -f -", ORDERS).error())
        .contains("--selector has");
  }

  @Test
  void onAnExternalClusterBothTellCastellansAclsFromOthers() {
    castellan.api.createNamespace("outside", Map.of());
    Map<String, String> login = castellan.secret("kafka", "root");
    castellan.api.putSecret(
        "outside", "login", Map.of("client.properties", login.get("client.properties")));
    castellan.api.apply(
        KafkaCluster.class,
        "metadata: {name: main, namespace: outside}\nspec: {external: {bootstrapServers: \"%s\", clientSecret: login}}"
            .formatted(login.get("bootstrap.servers")));
    String audit =
        user("outside", "audit", "authentication: none, access: [{topic: By_Hand, allow: [read]}]")
            .replace("namespace: kafka", "namespace: outside");
    castellan.applyUsers(audit);

    patiently()
        .untilAsserted(
            () ->
                assertThat(laptop.run("access By_Hand -n outside").out(0))
                    .containsPattern(
                        "User:audit +\\* +read,describe +- +- +KafkaUser outside/audit")
                    .containsPattern("User:cdc-connect .* hand-made ACL: read topic \\*")
                    .contains("Not known: when each last used it", "super users"));
    assertThat(laptop.run("plan -f -", audit.replace("[read]", "[write]")).out(2))
        .contains("allow write topic By_Hand", "revoke read topic By_Hand", "whom this locks out");
    String taken = audit.replace("audit", "cdc-connect").replace("authentication: none, ", "");
    assertThat(laptop.run("plan -f -", taken).out(1)).contains("that Castellan did not make");
  }

  private static String user(String namespace, String name, String spec) {
    return manifest(namespace, name, MAIN + (spec.isEmpty() ? "" : ", " + spec))
        .replace("KafkaTopic", "KafkaUser");
  }

  private static String labelled(String manifest) {
    return manifest.replace("metadata: {", "metadata: {labels: {app: shop}, ");
  }

  private static AclBinding acl(
      String principal, String host, AclOperation operation, AclPermissionType permission) {
    return new AclBinding(
        new ResourcePattern(ResourceType.TOPIC, "shop.orders", PatternType.LITERAL),
        new AccessControlEntry(principal, host, operation, permission));
  }
}
