package dev.castellan.e2e.deletion;

import static dev.castellan.e2e.deletion.DeletionFixture.CLUSTER;
import static dev.castellan.e2e.deletion.DeletionFixture.NAMESPACE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.StoredMarker;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/**
 * The operator is killed in the middle of its work. Its steps are milliseconds apart, so one test
 * takes them by hand, with the operator's certificate, to leave a topic after each.
 */
@Order(4)
class KilledOperatorTest {
  @BeforeAll
  static void start() {
    DeletionFixture.ensure();
    DeletionFixture.rules("inUseWindow: 0s");
  }

  @Test
  void theNextOperatorFinishesFromEveryStep() {
    List<String> creations = List.of("new.applied", "new.finalizer", "new.marked", "new.created");
    List<String> deletions = List.of("old.asked", "old.closed", "old.tombstoned", "old.deleted");
    Map<String, String> ids = new HashMap<>();
    deletions.forEach(
        topic -> ids.put(topic, DeletionFixture.filled(topic, "one").status().topicId()));
    Castellan.stop();

    DeletionFixture.applyAll(creations);
    DeletionFixture.deleteAll(deletions);
    for (String topic : creations.subList(1, 4)) {
      Kubernetes.patch(
          KafkaTopic.class, NAMESPACE, topic, "metadata: {finalizers: [castellan.dev/topic]}");
    }
    String created;
    try (Admin operator = asOperator()) {
      for (String topic : creations.subList(2, 4)) {
        mark(operator, new Marker.Owner(topic, NAMESPACE, topic, null, Set.of(), false, false));
      }
      created =
          Wait.result(
                  operator
                      .createTopics(List.of(new NewTopic("new.created", 1, (short) 1)))
                      .topicId("new.created"))
              .toString();
      Instant now = Instant.now();
      mark(
          operator,
          new Marker.Closed(
              "old.closed", ids.get("old.closed"), NAMESPACE, "old.closed", now, now));
      for (String topic : deletions.subList(2, 4)) {
        mark(operator, new Marker.Tombstone(topic, ids.get(topic), now, true, false, List.of()));
      }
      Wait.result(operator.deleteTopics(List.of("old.deleted")).all());
    }
    Kubernetes.patch(
        KafkaTopic.class, NAMESPACE, "new.created", "spec: {config: {retention.ms: 1h}}");
    Castellan.start();

    creations.forEach(KilledOperatorTest::assertCreated);
    assertThat(CLUSTER.describe("new.created").topicId()).hasToString(created);
    deletions.forEach(DeletionFixture::awaitDeleted);
  }

  @Test
  void aKillDuringBurstsOfCreationsAndDeletionsChangesNothing() {
    List<String> going = IntStream.range(0, 20).mapToObj(n -> "going." + n).toList();
    List<String> coming = IntStream.range(0, 20).mapToObj(n -> "coming." + n).toList();
    DeletionFixture.applyAll(going);
    going.forEach(topic -> DeletionFixture.awaitReason(topic, "InSync"));
    var operator = Castellan.pods();

    CompletableFuture<Void> applying =
        CompletableFuture.runAsync(
            () -> DeletionFixture.applyAll(coming), task -> new Thread(task).start());
    CompletableFuture<Void> deleting =
        CompletableFuture.runAsync(
            () -> DeletionFixture.deleteAll(going), task -> new Thread(task).start());
    Wait.until("the first deletion")
        .pollInterval(Duration.ofMillis(5))
        .until(() -> !CLUSTER.topicNames().containsAll(going));
    operator.forEach(Pods::kill);
    applying.join();
    deleting.join();
    Castellan.crash();

    coming.forEach(KilledOperatorTest::assertCreated);
    going.forEach(DeletionFixture::awaitDeleted);
  }

  private static void assertCreated(String topic) {
    KafkaTopic resource = Kubernetes.awaitReady(KafkaTopic.class, NAMESPACE, topic);
    assertThat(CLUSTER.describe(topic).topicId()).hasToString(resource.status().topicId());
    assertThat(CLUSTER.admin().deleteTopics(List.of(topic)).all())
        .failsWithin(Duration.ofMinutes(1));
  }

  private static void mark(Admin operator, Marker marker) {
    StoredMarker stored = StoredMarker.of(marker, 1);
    AclBinding acl =
        new AclBinding(
            new ResourcePattern(
                ResourceType.DELEGATION_TOKEN, stored.resourceName(), PatternType.LITERAL),
            new AccessControlEntry(
                stored.principal(), "*", AclOperation.DESCRIBE, AclPermissionType.DENY));
    Wait.result(operator.createAcls(List.of(acl)).all());
  }

  private static Admin asOperator() {
    Map<String, String> files =
        Kubernetes.get(Secret.class, NAMESPACE, "main-operator-tls").getData();
    UnaryOperator<String> pem =
        file -> new String(Base64.getDecoder().decode(files.get(file)), UTF_8);
    return Admin.create(
        Map.of(
            "bootstrap.servers",
            new ClusterNames(NAMESPACE, "main").bootstrapHost() + ":" + ClusterNames.INTERNAL_PORT,
            "security.protocol",
            "SSL",
            "ssl.keystore.type",
            "PEM",
            "ssl.keystore.key",
            pem.apply("tls.key"),
            "ssl.keystore.certificate.chain",
            pem.apply("tls.crt"),
            "ssl.truststore.type",
            "PEM",
            "ssl.truststore.certificates",
            pem.apply("ca.crt")));
  }
}
