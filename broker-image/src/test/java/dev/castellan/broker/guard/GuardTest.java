package dev.castellan.broker.guard;

import static dev.castellan.broker.guard.GuardedKafka.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.marker.ChangeReport;
import dev.castellan.core.marker.ClientUse;
import dev.castellan.core.marker.Marker.Blocked;
import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.marker.Marker.Owner;
import dev.castellan.core.marker.Marker.Policy;
import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.marker.StoredMarker;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.ClusterAuthorizationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The guard on an open cluster of one node, with no operator. */
class GuardTest {
  private static EmbeddedKafka kafka;
  private static GuardedKafka guarded;
  private static Clients clients;
  private static Admin client;

  @BeforeAll
  static void start() throws Exception {
    kafka = EmbeddedKafka.builder().setting("auto.create.topics.enable", "true").start();
    guarded = new GuardedKafka(kafka);
    clients = Clients.of(kafka);
    client = kafka.clientAdmin();
    guarded.mark(new Policy(true, Duration.ofDays(7), List.of("scratch-*"), false));
  }

  @AfterAll
  static void stop() {
    kafka.close();
  }

  @Test
  void aDeletedTopicIsNotAutoCreatedButCanBeCreatedOnPurpose() throws Exception {
    try (Producer<String, String> idle =
        clients.named("idle").with("metadata.max.age.ms", 200).producer()) {
      idle.send(new ProducerRecord<>("old", "auto-created")).get();
      client.deleteTopics(List.of("old")).all().get();

      eventually()
          .until(
              () ->
                  guarded
                      .changes(0, null)
                      .blocked()
                      .contains(new Blocked("old", "idle", "127.0.0.1", null)));
      idle.send(new ProducerRecord<>("new", "auto-created")).get();
      assertThat(guarded.topics()).contains("new").doesNotContain("old");
      assertThat(guarded.markers().tombstone("old")).isNotNull();

      client.createTopics(List.of(new NewTopic("old", 2, (short) 1))).all().get();
      eventually().until(() -> idle.partitionsFor("old").size() == 2);
    }
  }

  @Test
  void namesThatAreDeletedAgainKeepOnlyTheirLatestTombstones() throws Exception {
    for (int life = 0; life < 2; life++) {
      Map<String, String> ids =
          Map.of("twice-a", guarded.create("twice-a"), "twice-b", guarded.create("twice-b"));
      client.deleteTopics(ids.keySet()).all().get();

      for (String topic : ids.keySet()) {
        eventually()
            .untilAsserted(
                () -> {
                  MarkerSet markers = guarded.markers();
                  assertThat(markers.tombstone(topic).topicId()).isEqualTo(ids.get(topic));
                  assertThat(markers.versions(markers.tombstone(topic))).hasSize(1);
                });
      }
    }
  }

  @Test
  void aConsumerOfADeletedTopicSeesNoError() throws Exception {
    guarded.create("watched");
    client.deleteTopics(List.of("watched")).all().get();
    try (Consumer<String, String> consumer =
        clients.named("watcher").with("group.id", "watchers").consumer()) {
      consumer.subscribe(List.of("watched"));
      eventually()
          .ignoreNoExceptions()
          .until(
              () ->
                  consumer.poll(Duration.ofMillis(200)).isEmpty()
                      && guarded.changes(0, null).blocked().stream()
                          .anyMatch(blocked -> blocked.clientId().equals("watcher")));
      assertThat(consumer.poll(Duration.ofMillis(500))).isEmpty();
    }
  }

  @Test
  void ignoredNamesAndNamesThatNeverExistedGetNoTombstone() throws Exception {
    guarded.create("scratch-1");
    client.deleteTopics(List.of("scratch-1")).all().get();
    assertThatThrownBy(() -> client.deleteTopics(List.of("never")).all().get())
        .hasCauseInstanceOf(UnknownTopicOrPartitionException.class);

    clients.write("scratch-1", "again");
    clients.write("never", "first");

    assertThat(guarded.markers().tombstone("scratch-1")).isNull();
    assertThat(guarded.markers().tombstone("never")).isNull();
  }

  @Test
  void onlyTheOperatorDeletesAManagedTopic() throws Exception {
    String id = guarded.create("managed");
    guarded.create("beside");
    guarded.mark(new Owner("managed", "shop", "managed", id, Set.of(), false, false));
    TopicCollection byId = TopicCollection.ofTopicIds(List.of(Uuid.fromString(id)));

    var byName = client.deleteTopics(List.of("managed", "beside")).topicNameValues();
    assertThatThrownBy(() -> byName.get("managed").get())
        .hasCauseInstanceOf(TopicAuthorizationException.class);
    byName.get("beside").get();
    assertThatThrownBy(() -> client.deleteTopics(byId).all().get())
        .hasCauseInstanceOf(TopicAuthorizationException.class);

    kafka.admin().deleteTopics(byId).all().get();
  }

  @Test
  void aManagedTopicThatWasDeletedIsCreatedOnlyOnceItsNameIsReleased() throws Exception {
    Instant longAgo = Instant.now().minus(Duration.ofDays(8));
    guarded.mark(new Tombstone("long-gone", "id", longAgo, true, true, List.of()));
    guarded.mark(new Tombstone("scratch-2", "id", Instant.now(), true, true, List.of()));
    AclBinding tombstone =
        guarded.mark(new Tombstone("gone", "id", Instant.now(), true, true, List.of()));

    try (Admin framework = Admin.create(clients.named("framework").settings())) {
      var created = create(framework, "gone", "long-gone", "scratch-2", "fresh");
      for (String name : List.of("gone", "long-gone")) {
        assertThatThrownBy(() -> created.remove(name).get())
            .hasCauseInstanceOf(TopicAuthorizationException.class);
      }
      for (KafkaFuture<Void> other : created.values()) {
        other.get();
      }
      assertThat(guarded.changes(0, null).blocked())
          .contains(new Blocked("gone", "framework", "127.0.0.1", null));

      kafka.admin().deleteAcls(List.of(tombstone.toFilter())).all().get();
      create(framework, "gone").get("gone").get();
    }
  }

  @Test
  void aTopicThatAResourceHasMadeAgainIsSaidToExist() throws Exception {
    guarded.mark(new Tombstone("again", "id", Instant.now(), true, true, List.of()));
    guarded.mark(
        new Owner("again", "shop", "again", guarded.create("again"), Set.of(), false, false));

    assertThatThrownBy(() -> create(client, "again").get("again").get())
        .hasCauseInstanceOf(TopicExistsException.class);
  }

  @Test
  void aClosedTopicIsOutOfReachUntilItsMarkerGoes() throws Exception {
    String id = guarded.create("closed");
    clients.write("closed", "kept");
    AclBinding marker =
        guarded.mark(new Closed("closed", id, "shop", "closed", Instant.now(), Instant.now()));

    assertThatThrownBy(() -> clients.write("closed", "late"))
        .hasCauseInstanceOf(TopicAuthorizationException.class);
    assertThatThrownBy(() -> clients.read("closed", 1))
        .isInstanceOf(TopicAuthorizationException.class);
    assertThatThrownBy(() -> client.deleteTopics(List.of("closed")).all().get())
        .hasCauseInstanceOf(TopicAuthorizationException.class);
    assertThat(client.listTopics().names().get()).doesNotContain("closed");

    kafka.admin().deleteAcls(List.of(marker.toFilter())).all().get();
    eventually().until(() -> clients.read("closed", 1).equals(List.of("kept")));
  }

  @Test
  void theOperatorRemovesSeveralMarkersInOneRequest() throws Exception {
    AclBinding first =
        guarded.mark(new Owner("first", "shop", "first", null, Set.of(), false, false));
    AclBinding second =
        guarded.mark(new Owner("second", "shop", "second", null, Set.of(), false, false));
    guarded.mark(new Owner("third", "shop", "third", null, Set.of(), false, false));

    assertThat(kafka.admin().deleteAcls(List.of(first.toFilter(), second.toFilter())).all().get())
        .containsExactlyInAnyOrder(first, second);

    eventually().until(() -> guarded.markers().owner("first") == null);
    assertThat(guarded.markers().owner("second")).isNull();
    assertThat(guarded.markers().owner("third")).isNotNull();
  }

  @Test
  void clientsManageAclsButCannotWriteOrRemoveMarkers() throws Exception {
    AclBinding marker =
        guarded.mark(new Owner("safe", "shop", "safe", null, Set.of(), false, false));
    AclBinding forged =
        MarkerAcls.binding(
            StoredMarker.of(new Owner("x", "a", "b", null, Set.of(), true, false), 1));
    AclBinding onTopic = acl(ResourceType.TOPIC, "any", "User:ann", AclPermissionType.ALLOW);
    AclBinding onToken =
        acl(ResourceType.DELEGATION_TOKEN, "t", "User:ann", AclPermissionType.ALLOW);

    var created = client.createAcls(List.of(onTopic, forged, onToken));
    assertThatThrownBy(() -> created.values().get(forged).get())
        .hasCauseInstanceOf(ClusterAuthorizationException.class);
    assertThatThrownBy(() -> client.deleteAcls(List.of(marker.toFilter())).all().get())
        .hasCauseInstanceOf(ClusterAuthorizationException.class);
    eventually()
        .untilAsserted(
            () ->
                assertThat(client.describeAcls(AclBindingFilter.ANY).values().get())
                    .containsExactlyInAnyOrder(onTopic, onToken));

    assertThat(client.deleteAcls(List.of(AclBindingFilter.ANY)).all().get())
        .containsExactlyInAnyOrder(onTopic, onToken);
    assertThat(client.deleteAcls(List.of(GuardedKafka.MARKERS)).all().get()).doesNotContain(marker);
    assertThat(guarded.markers().owner("safe")).isNotNull();
    assertThat(guarded.markers().owner("x")).isNull();
  }

  @Test
  void onAnOpenClusterAnAllowLocksNobodyOutAndADenyHolds() throws Exception {
    List<AclBinding> acls =
        List.of(
            acl(ResourceType.TOPIC, "anns", "User:ann", AclPermissionType.ALLOW),
            acl(ResourceType.TOPIC, "secret", "User:ANONYMOUS", AclPermissionType.DENY));
    kafka.admin().createAcls(acls).all().get();
    eventually()
        .until(() -> client.describeAcls(AclBindingFilter.ANY).values().get().containsAll(acls));

    clients.write("anns", "welcome");
    assertThatThrownBy(() -> clients.write("secret", "no"))
        .hasCauseInstanceOf(TopicAuthorizationException.class);
    kafka.admin().deleteAcls(acls.stream().map(AclBinding::toFilter).toList()).all().get();
  }

  @Test
  void readsAndWritesAreUseButOffsetCallsAreNot() throws Exception {
    TopicPartition partition = new TopicPartition("used", 0);
    clients.named("writer").write("used", "one");
    clients.named("reader").read("used", 1);
    client.listOffsets(Map.of(partition, OffsetSpec.latest())).all().get();
    client
        .alterConsumerGroupOffsets("lag", Map.of(partition, new OffsetAndMetadata(1)))
        .all()
        .get();

    assertThat(guarded.use(0, "used").clients())
        .extracting(
            ClientUse::clientId, use -> use.lastRead() != null, use -> use.lastWrite() != null)
        .containsExactlyInAnyOrder(tuple("writer", false, true), tuple("reader", true, false));
  }

  @Test
  void alterationsByOthersAreReportedOnce() throws Exception {
    guarded.create("ours");
    guarded.create("drifting");
    guarded.create("later");
    ChangeReport first = guarded.changes(0, null);
    alter(kafka.admin(), "ours");
    alter(client, "drifting");
    // Broker and controller each note a request, and a report can fall between their notes.
    alter(client, "later");

    ChangeReport next =
        eventually()
            .until(() -> guarded.changes(0, first.cursor()), r -> r.altered().contains("later"));

    assertThat(first.complete()).isFalse();
    assertThat(next.complete()).isTrue();
    assertThat(next.altered()).containsExactlyInAnyOrder("drifting", "later");
    assertThat(guarded.changes(0, next.cursor()).altered()).doesNotContain("drifting");
  }

  @Test
  void theCountOfChangesIgnoresAnIdleControllersRecords() throws Exception {
    Callable<Long> changes = () -> guarded.changes(0, null).metadataChanges();
    Callable<Long> offset =
        () -> guarded.kafka().admin().describeMetadataQuorum().quorumInfo().get().highWatermark();
    eventually()
        .untilAsserted(
            () -> {
              long before = changes.call();
              long from = offset.call();
              eventually().until(() -> offset.call() > from + 2);
              assertThat(changes.call()).isEqualTo(before);
            });

    long idle = changes.call();
    guarded.create(new NewTopic("counted", 5, (short) 1));
    eventually().until(changes, count -> count >= idle + 6);
  }

  private static void alter(Admin admin, String topic) throws Exception {
    AlterConfigOp set =
        new AlterConfigOp(new ConfigEntry("retention.ms", "1000000"), AlterConfigOp.OpType.SET);
    admin
        .incrementalAlterConfigs(
            Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), List.of(set)))
        .all()
        .get();
  }

  private static Map<String, KafkaFuture<Void>> create(Admin admin, String... topics) {
    List<NewTopic> all = Stream.of(topics).map(name -> new NewTopic(name, 1, (short) 1)).toList();
    return new HashMap<>(admin.createTopics(all).values());
  }

  private static AclBinding acl(
      ResourceType type, String name, String principal, AclPermissionType permission) {
    return new AclBinding(
        new ResourcePattern(type, name, PatternType.LITERAL),
        new AccessControlEntry(principal, "*", AclOperation.ALL, permission));
  }
}
