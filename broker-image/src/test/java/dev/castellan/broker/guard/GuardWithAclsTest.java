package dev.castellan.broker.guard;

import static dev.castellan.broker.guard.GuardedKafka.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.marker.ClientUse;
import dev.castellan.core.marker.ClusterUse;
import dev.castellan.core.marker.Marker.Blocked;
import dev.castellan.core.marker.Marker.Owner;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.CreateTopicsRequest;
import org.apache.kafka.common.requests.MetadataRequest;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The guard where ACLs are enforced, with SCRAM users and a controller on a node of its own. */
class GuardWithAclsTest {
  private static final String IMPOSTOR = "castellan:operator";

  private static EmbeddedKafka kafka;
  private static GuardedKafka guarded;

  @BeforeAll
  static void start() throws Exception {
    kafka =
        EmbeddedKafka.builder()
            .dedicatedController()
            .settings(
                Map.of(
                    "allow.everyone.if.no.acl.found", "false",
                    "auto.create.topics.enable", "true",
                    "listener.security.protocol.map",
                        "CONTROLLER:PLAINTEXT,INTERNAL:PLAINTEXT,CLIENT:SASL_PLAINTEXT",
                    "listener.name.client.sasl.enabled.mechanisms", "SCRAM-SHA-512",
                    "listener.name.client.scram-sha-512.sasl.jaas.config",
                        "org.apache.kafka.common.security.scram.ScramLoginModule required;",
                    "listener.name.client.scram-sha-512.connections.max.reauth.ms", "5000"))
            .start();
    kafka.clientAdmin().close();
    guarded = new GuardedKafka(kafka);
    var scram = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096);
    for (String user : List.of("ann", "root", "leaver", IMPOSTOR)) {
      kafka
          .admin()
          .alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(user, scram, "pw")))
          .all()
          .get();
    }
    List<AclBinding> acls =
        List.of(
            allow("ann", new ResourcePattern(ResourceType.TOPIC, "ann.", PatternType.PREFIXED)),
            allow(
                "root",
                new ResourcePattern(ResourceType.CLUSTER, "kafka-cluster", PatternType.LITERAL)));
    kafka.admin().createAcls(acls).all().get();
    eventually()
        .until(() -> kafka.admin().describeAcls(AclBindingFilter.ANY).values().get().size() == 2);
  }

  @AfterAll
  static void stop() {
    kafka.close();
  }

  @Test
  void whatAclsDenyStaysDeniedAndIsNoUse() throws Exception {
    guarded.create("private");
    for (String user : List.of("ann", IMPOSTOR)) {
      for (String topic : List.of("private", "not-yet-there")) {
        assertThatThrownBy(() -> as(user).with("enable.idempotence", false).write(topic, "no"))
            .hasCauseInstanceOf(TopicAuthorizationException.class);
      }
      assertThatThrownBy(() -> delete(user, "private"))
          .hasCauseInstanceOf(TopicAuthorizationException.class);
    }

    assertThat(guarded.use(0, "private").denied()).isNotEmpty();
    assertThat(use("private")).isEmpty();
    assertThat(guarded.markers().tombstone("private")).isNull();
  }

  @Test
  void aGrantOnTheClusterDeletesAnyTopicButAManagedOne() throws Exception {
    guarded.create("loose");
    guarded.mark(
        new Owner("owned", "shop", "owned", guarded.create("owned"), Set.of(), false, false));

    delete("root", "loose");
    assertThatThrownBy(() -> delete("root", "owned"))
        .hasCauseInstanceOf(TopicAuthorizationException.class);
  }

  @Test
  void aUserAutoCreatesItsTopicsButNotADeletedOneAcrossReauthentication() throws Exception {
    try (Producer<String, String> ann =
        as("ann").named("app").with("metadata.max.age.ms", 200).producer()) {
      ann.send(new ProducerRecord<>("ann.old", "one")).get();
      delete("ann", "ann.old");
      eventually().until(() -> blockedTopics().contains("ann.old"));
      eventually().until(() -> metric(ann, "successful-reauthentication-total") > 0);

      ann.send(new ProducerRecord<>("ann.new", "two")).get();
      assertThat(metric(ann, "failed-reauthentication-total")).isZero();
    }

    assertThat(guarded.topics()).doesNotContain("ann.old");
    assertThat(guarded.use(0, "ann.new").clients())
        .extracting(ClientUse::principal)
        .containsExactly("User:ann");
  }

  @Test
  void aConnectionThatWasRefusedAnAutoCreationMayStillCreateTheTopicOnPurpose() throws Exception {
    guarded.create("ann.again");
    delete("ann", "ann.again");
    eventually().until(() -> !guarded.topics().contains("ann.again"));
    var topic = new CreatableTopic().setName("ann.again").setNumPartitions(1);
    var creation = new CreateTopicsRequestData().setTimeoutMs(30_000);
    creation.topics().add(topic.setReplicationFactor((short) 1));

    try (var connection = new BrokerConnection(as("ann"))) {
      connection.send(new MetadataRequest.Builder(List.of("ann.again"), true));
      eventually().until(() -> blockedTopics().contains("ann.again"));

      assertThat(connection.send(new CreateTopicsRequest.Builder(creation)).errorCounts())
          .containsOnlyKeys(Errors.NONE);
    }
  }

  @Test
  void grantsToCreateAndToDescribeSettingsWorkAsInPlainKafka() throws Exception {
    try (Admin root = Admin.create(as("root").settings());
        Admin ann = Admin.create(as("ann").settings())) {
      var byCluster = root.createTopics(List.of(new NewTopic("roots", 1, (short) 1)));
      byCluster.all().get();
      assertThatThrownBy(() -> byCluster.config("roots").get())
          .hasCauseInstanceOf(TopicAuthorizationException.class);

      var byTopic =
          ann.createTopics(
              List.of(new NewTopic("ann.own", 1, (short) 1), new NewTopic("bobs", 1, (short) 1)));
      assertThat(byTopic.config("ann.own").get().get("retention.ms")).isNotNull();
      assertThatThrownBy(() -> byTopic.values().get("bobs").get())
          .hasCauseInstanceOf(TopicAuthorizationException.class);
    }
  }

  @Test
  void clientsThatHaveLostTheirAclsStillUseTheTopic() throws Exception {
    guarded.create("left");
    List<AclBinding> acls =
        List.of(
            allow("leaver", new ResourcePattern(ResourceType.TOPIC, "left", PatternType.LITERAL)),
            allow("leaver", new ResourcePattern(ResourceType.GROUP, "g", PatternType.PREFIXED)));
    kafka.admin().createAcls(acls).all().get();
    eventually().until(() -> allAcls().containsAll(acls));
    Clients leaver = as("leaver");
    try (var producer = leaver.named("writer").producer();
        var classic = leaver.named("classic").with("group.id", "g1").consumer();
        var modern =
            leaver
                .named("modern")
                .with("group.id", "g2")
                .with("group.protocol", "consumer")
                .consumer();
        var restarted = leaver.named("restarted").producer()) {
      classic.subscribe(List.of("left"));
      modern.subscribe(List.of("left"));
      List<Callable<?>> steps = new ArrayList<>();
      steps.add(() -> producer.send(new ProducerRecord<>("left", "one")).get());
      steps.add(() -> classic.poll(Duration.ofMillis(100)));
      steps.add(() -> modern.poll(Duration.ofMillis(100)));
      runUntilSeen(steps, Instant.EPOCH, "writer", "classic", "modern");

      kafka.admin().deleteAcls(acls.stream().map(AclBinding::toFilter).toList()).all().get();
      eventually().until(() -> Collections.disjoint(allAcls(), acls));
      steps.add(() -> restarted.send(new ProducerRecord<>("left", "one")).get());

      runUntilSeen(steps, Instant.now().plusSeconds(4), "writer", "classic", "restarted");
      // A consumer of the new protocol gives up for good when one heartbeat is denied.
      eventually()
          .untilAsserted(
              () ->
                  assertThat(guarded.use(0, "left").denied())
                      .anyMatch(request -> request.clientId().equals("modern")));
    }
  }

  /** Plays an application that logs its errors and goes on. */
  private static void runUntilSeen(List<Callable<?>> steps, Instant after, String... clientIds) {
    eventually()
        .untilAsserted(
            () -> {
              steps.forEach(step -> catchThrowable(step::call));
              assertThat(use("left"))
                  .filteredOn(use -> use.lastUse().isAfter(after))
                  .extracting(ClientUse::clientId)
                  .contains(clientIds);
            });
  }

  private static List<ClientUse> use(String topic) throws Exception {
    return new ClusterUse(Map.of(0, guarded.use(0, topic))).clients(topic);
  }

  private static List<String> blockedTopics() throws Exception {
    return guarded.changes(EmbeddedKafka.DEDICATED_CONTROLLER, null).blocked().stream()
        .map(Blocked::topic)
        .toList();
  }

  private static Collection<AclBinding> allAcls() throws Exception {
    return kafka.admin().describeAcls(AclBindingFilter.ANY).values().get();
  }

  private static double metric(Producer<String, String> producer, String name) {
    return producer.metrics().values().stream()
        .filter(metric -> metric.metricName().name().equals(name))
        .mapToDouble(metric -> (Double) metric.metricValue())
        .sum();
  }

  private static void delete(String user, String topic) throws Exception {
    try (Admin admin = Admin.create(as(user).settings())) {
      admin.deleteTopics(List.of(topic)).all().get();
    }
  }

  private static Clients as(String user) {
    return Clients.of(kafka)
        .with("security.protocol", "SASL_PLAINTEXT")
        .with("sasl.mechanism", "SCRAM-SHA-512")
        .with(
            "sasl.jaas.config",
            "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"%s\" password=\"pw\";"
                .formatted(user));
  }

  private static AclBinding allow(String user, ResourcePattern resource) {
    return new AclBinding(
        resource,
        new AccessControlEntry("User:" + user, "*", AclOperation.ALL, AclPermissionType.ALLOW));
  }
}
