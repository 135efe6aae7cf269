package dev.castellan.operator.topic.deletion;

import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.broker.testing.Polling;
import dev.castellan.core.marker.Marker;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaClusterStatus.BlockedClient;
import dev.castellan.crds.cluster.KafkaClusterStatus.Hold;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.topic.TopicResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Deletion on one node with the guard. Each test has its own operator and its own topics. */
class DeletionTest {
  private static final String NO_LIMIT = "massDeletion: {limit: 1000}";
  private static final String AT_ONCE =
      "topics: {inUseWindow: 0s, gracePeriod: 0s, " + NO_LIMIT + "}";

  private static EmbeddedKafka kafka;
  private DeletionTestCluster scene;

  @BeforeAll
  static void start() {
    kafka = EmbeddedKafka.builder().setting("auto.create.topics.enable", "true").start();
  }

  @AfterEach
  void stopOperator() throws Exception {
    scene.close();
  }

  @AfterAll
  static void stop() {
    kafka.close();
  }

  @Test
  void aTopicInUseWaitsAndNamesItsUsers() throws Exception {
    String rules =
        "topics: {inUseWindow: %s, gracePeriod: 0s, inUseIgnore: {groups: [mirror]}, "
            + NO_LIMIT
            + "}";
    scene = new DeletionTestCluster(kafka, rules.formatted("1h"));
    List<TopicResource> topics = scene.filled("use.read", "use.forced", "use.kept");
    TopicResource read = topics.get(0);
    var billing = scene.clients.with("group.id", "billing").consumer();
    billing.subscribe(List.of("use.read"));
    var loner = scene.clients.named("loner").consumer();
    loner.assign(List.of(new TopicPartition("use.read", 0)));
    var mirror = scene.clients.with("group.id", "mirror").consumer();
    mirror.subscribe(Pattern.compile("use\\..*"));

    try (Polling mirroring = new Polling(mirror)) {
      try (Polling group = new Polling(billing);
          Polling alone = new Polling(loner)) {
        eventually()
            .until(
                () ->
                    mirroring.values().size() + group.values().size() + alone.values().size() == 5);
        topics.forEach(TopicResource::delete);

        assertThat(
                read.awaitReason(
                    "InUse", "Group \"billing\"", "\"loner\" at 127.0.0.1 read it", "\"writer\""))
            .doesNotContain("mirror");
        topics.get(1).awaitReason("InUse");
        topics.get(1).annotate(Annotations.FORCE_DELETE, "true");
        topics.get(2).apply("deletionPolicy: Retain").awaitGone();
        topics.get(1).awaitGone();
        read.awaitReason("InUse");
      }
      scene.rig.cluster("kafka", "main", rules.formatted("1s"));
      read.awaitGone();
    }

    scene.awaitDeleted("use.read", "use.forced");
    assertThat(scene.clients.read("use.kept", 1)).containsExactly("one");
  }

  @Test
  void aBlockedResurrectionIsReportedOnceAndADeliberateCreateLiftsTheTombstone() throws Exception {
    scene = new DeletionTestCluster(kafka, AT_ONCE);
    try (var idle = scene.clients.named("idle\nline").with("metadata.max.age.ms", 200).producer()) {
      idle.send(new ProducerRecord<>("unmanaged", "one")).get();
      kafka.clientAdmin().deleteTopics(List.of("unmanaged")).all().get();

      eventually()
          .until(
              () ->
                  scene
                      .tombstone("unmanaged")
                      .map(tombstone -> tombstone.blockedClients())
                      .orElse(List.of()),
              List.of(new BlockedClient("idle\\u000aline", "127.0.0.1", null))::equals);
      scene.awaitEvent("ResurrectionBlocked", "idle\\u000aline", "127.0.0.1", "unmanaged");
      assertThat(blockedCount()).isEqualTo(1);
      scene.restart();

      scene.rig.topic("unmanaged").apply("partitions: 2").awaitReady();
      eventually().until(() -> scene.tombstone("unmanaged").isEmpty());
      assertThat(blockedCount()).isZero();
    }
  }

  @Test
  void aClosedTopicIsRestoredWholeOrPurgedOnTime() throws Exception {
    String rules = "topics: {inUseWindow: 0s, gracePeriod: %s, " + NO_LIMIT + "}";
    scene = new DeletionTestCluster(kafka, rules.formatted("1h"));
    List<TopicResource> topics = scene.filled("undo", "hasty");
    TopicResource undo = topics.get(0);
    String id = undo.status().topicId();
    Clients group = scene.clients.with("group.id", "undoers");
    group.read("undo", 1);
    scene.clients.write("undo", "two");

    topics.get(1).annotate(Annotations.PURGE, "true");
    topics.forEach(TopicResource::delete);
    topics.forEach(TopicResource::awaitGone);
    scene.awaitDeleted("hasty");
    eventually()
        .until(() -> scene.tombstone("undo").map(tombstone -> tombstone.purgeAt()).isPresent());
    assertThatThrownBy(() -> group.read("undo", 1)).isInstanceOf(TopicAuthorizationException.class);

    assertThat(undo.apply("").awaitReady().topicId()).isEqualTo(id);
    assertThat(eventually().ignoreExceptions().until(() -> group.read("undo", 1), Objects::nonNull))
        .containsExactly("two");

    scene.rig.cluster("kafka", "main", rules.formatted("4s"));
    undo.delete().awaitGone();
    scene.restart();
    scene.awaitEvent("Purged", id, "group \"undoers\"");
    scene.awaitDeleted("undo");

    assertThat(undo.apply("").awaitReady().topicId()).isNotEqualTo(id);
    scene.clients.write("undo", "a", "b", "c");
    assertThat(group.read("undo", 3)).containsExactly("a", "b", "c");
  }

  @Test
  void aMassDeletionIsHeldUntilAPersonAnswers() throws Exception {
    scene =
        new DeletionTestCluster(
            kafka,
            "topics: {inUseWindow: 0s, gracePeriod: 0s, massDeletion: {limit: 2, window: 1ms}}");
    List<TopicResource> kept = scene.filled("kept.0", "kept.1", "kept.2");
    List<TopicResource> gone = scene.filled("gone.0", "gone.1", "gone.2");

    gone.forEach(TopicResource::delete);
    Hold first = awaitHold("gone.0", "gone.1", "gone.2");
    gone.get(0).awaitReason("MassDeletionHeld", first.id());
    eventually()
        .until(
            () -> scene.rig.kube().meters().get("castellan.deletions.held").gauge().value() == 3);
    scene.annotateCluster(Annotations.DELETE_HELD, first.id());
    scene.awaitDeleted("gone.0", "gone.1", "gone.2");

    kept.forEach(TopicResource::delete);
    awaitHold("kept.0", "kept.1", "kept.2");
    kept.get(0).apply("deletionPolicy: Retain").awaitGone();
    scene.restart();
    scene.annotateCluster(Annotations.KEEP_HELD, awaitHold("kept.1", "kept.2").id());
    kept.forEach(TopicResource::awaitGone);

    assertThat(scene.topicsInKafka()).contains("kept.0", "kept.1", "kept.2");
    eventually().until(() -> scene.status().hold() == null);
  }

  @Test
  void whenTheGroundGoesOnlyAnEphemeralTenantsTopicsDo() throws Exception {
    scene =
        new DeletionTestCluster(
            kafka,
            "topics: {inUseWindow: 0s, massDeletion: {limit: 0}}",
            "tenants: [{namespaceSelector: {matchLabels: {kind: preview}}, ephemeral: true}, {namespaceSelector: {matchLabels: {kind: team}}}]");
    var client = scene.rig.api.client();
    for (String kind : List.of("team", "preview")) {
      scene.rig.api.createNamespace(kind, Map.of("kind", kind));
      TopicResource topic =
          scene.rig.topic(kind, kind + ".t").apply("cluster: {name: main, namespace: kafka}");
      topic.awaitReady();
      scene.clients.write(topic.name(), "one");
      startDeleting(client.namespaces().withName(kind));
      topic.delete().awaitGone();
    }
    TopicResource own = scene.rig.topic("under-crd").apply("");
    own.awaitReady();
    startDeleting(
        client
            .apiextensions()
            .v1()
            .customResourceDefinitions()
            .withName("kafkatopics.castellan.dev"));
    own.delete().awaitGone();

    scene.awaitDeleted("preview.t");
    scene.awaitEvent("Retained", "team.t", "namespace");
    scene.awaitEvent("Retained", "under-crd", "CRD");
    assertThat(scene.clients.read("team.t", 1)).containsExactly("one");
    assertThat(scene.topicsInKafka()).contains("under-crd");
  }

  @Test
  void nothingIsDeletedWhileTheApiServerCannotConfirmIt() throws Exception {
    scene = new DeletionTestCluster(kafka, AT_ONCE);
    TopicResource topic = scene.rig.topic("unconfirmed").apply("");
    topic.awaitReady();

    scene.rig.api.fail(request -> request.contains("customresourcedefinitions"));
    topic.delete().awaitReason("ClusterUnavailable");
    assertThat(scene.topicsInKafka()).contains("unconfirmed");

    scene.rig.api.fail(request -> false);
    topic.awaitGone();
    scene.awaitDeleted("unconfirmed");
  }

  @Test
  void aDeletionCutShortAtAnyStepEndsTheSame() throws Exception {
    scene = new DeletionTestCluster(kafka, AT_ONCE);
    List<TopicResource> topics =
        scene.filled("cut.asked", "cut.marked", "cut.deleted", "cut.closed");
    List<String> ids = topics.stream().map(topic -> topic.status().topicId()).toList();
    scene.rig.stop();
    topics.forEach(TopicResource::delete);
    Instant now = Instant.now();
    MarkerCache.require(
        MarkerCache.inKafka(kafka::admin)
            .put(
                List.of(
                    new Marker.Tombstone("cut.marked", ids.get(1), now, true, false, List.of()),
                    new Marker.Tombstone("cut.deleted", ids.get(2), now, true, false, List.of()),
                    new Marker.Closed("cut.closed", ids.get(3), "kafka", "cut.closed", now, now))));
    kafka
        .admin()
        .deleteTopics(TopicCollection.ofTopicIds(List.of(Uuid.fromString(ids.get(2)))))
        .all()
        .get();

    scene.rig.start();

    for (TopicResource topic : topics) {
      topic.awaitGone();
      scene.awaitDeleted(topic.name());
      eventually()
          .until(
              () -> scene.tombstone(topic.name()).filter(one -> one.purgeAt() == null).isPresent());
    }
    MarkerCache left = MarkerCache.inKafka(kafka::admin);
    eventually()
        .untilAsserted(
            () -> {
              left.refresh();
              assertThat(left.current().all(Marker.Owner.class))
                  .noneMatch(owner -> owner.topic().startsWith("cut."));
              assertThat(left.current().all(Marker.Deleted.class))
                  .extracting(Marker.Deleted::topicId)
                  .containsAll(ids);
            });
  }

  @Test
  void retainReopensATopicThatWasClosedBeforeItsResourceWent() throws Exception {
    scene = new DeletionTestCluster(kafka, AT_ONCE);
    TopicResource topic = scene.filled("called-off").get(0);
    String id = topic.status().topicId();
    scene.rig.stop();
    topic.delete();
    Instant now = Instant.now();
    Marker closed =
        new Marker.Closed("called-off", id, "kafka", "called-off", now, now.plusSeconds(3600));
    MarkerCache.require(MarkerCache.inKafka(kafka::admin).put(List.of(closed)));
    kafka.awaitMetadata();
    topic.apply("deletionPolicy: Retain");

    scene.rig.start();

    topic.awaitGone();
    eventually()
        .ignoreExceptions()
        .until(() -> scene.clients.read("called-off", 1), List.of("one")::equals);
  }

  private Hold awaitHold(String... topics) {
    return eventually()
        .until(
            () -> scene.status().hold(),
            hold -> hold != null && hold.topics().equals(List.of(topics)));
  }

  private double blockedCount() {
    return scene.rig.kube().meters().get("castellan.resurrections.blocked").counter().count();
  }

  /** The mock API server has no controllers, so a finalizer keeps the object terminating. */
  private static <T extends HasMetadata> void startDeleting(Resource<T> resource) {
    resource.accept(live -> live.addFinalizer("example.test/hold"));
    resource.delete();
  }
}
