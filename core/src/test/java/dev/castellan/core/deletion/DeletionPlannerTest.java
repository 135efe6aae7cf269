package dev.castellan.core.deletion;

import static dev.castellan.crds.topic.DeletionPolicy.DELETE;
import static dev.castellan.crds.topic.DeletionPolicy.PROTECT;
import static dev.castellan.crds.topic.DeletionPolicy.RETAIN;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.castellan.core.deletion.DeletionPlanner.Plan;
import dev.castellan.core.deletion.DeletionRequest.Checks;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.marker.Marker.Deleted;
import dev.castellan.core.marker.Marker.Owner;
import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.crds.topic.DeletionPolicy;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicSpec;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeletionPlannerTest {
  private static final Instant NOW = Instant.parse("2030-01-01T12:00:00Z");
  private static final Instant EARLIER = NOW.minusSeconds(60);
  private static final TopicInUse BUSY = new TopicInUse("Somebody reads it.", null);

  private KafkaCluster cluster = cluster("{}");
  private MarkerSet markers = MarkerSet.of();
  private int staying = 1_000;

  @Test
  void whenANamespaceACrdOrTheClusterIsDeletedEveryTopicIsKept() {
    for (DeletionCause cause :
        List.of(
            DeletionCause.NAMESPACE_DELETED,
            DeletionCause.CRD_DELETED,
            DeletionCause.CLUSTER_DELETED)) {
      for (DeletionPolicy policy : DeletionPolicy.values()) {
        assertThat(precheck(request("a", NOW, policy, true, true, true), cause)).isEqualTo("Keep");
      }
    }
  }

  @Test
  void protectAndPauseHoldEvenAgainstForceButRetainReleases() {
    assertThat(
            precheck(request("a", NOW, PROTECT, true, true, false), DeletionCause.RESOURCE_DELETED))
        .isEqualTo("Protected");
    assertThat(
            precheck(request("a", NOW, DELETE, true, true, true), DeletionCause.RESOURCE_DELETED))
        .isEqualTo("Paused");
    assertThat(
            precheck(request("a", NOW, RETAIN, true, true, true), DeletionCause.RESOURCE_DELETED))
        .isEqualTo("Keep");
    assertThat(precheck(request("a", NOW), DeletionCause.RESOURCE_DELETED)).isEqualTo("passes");
  }

  @Test
  void rulesThatCannotBeReadDeleteNothing() {
    cluster = cluster("{'topics': {'gracePeriod': '1 month'}}");

    assertThat(
            new DeletionPlanner(cluster, NOW)
                .precheck(request("a", NOW), DeletionCause.RESOURCE_DELETED))
        .hasValueSatisfying(
            step ->
                assertThat(((DeletionDecision.Wait) step).message())
                    .contains("spec.topics.gracePeriod"));
  }

  @Test
  void recordsGetABurstWindowAndAGracePeriodAndAnEmptyTopicNeither() {
    assertThat(step(candidate("a", NOW, false, null)))
        .isEqualTo(new DeletionDecision.Delete(false));
    assertThat(step(candidate("a", NOW, true, null)))
        .isEqualTo(new DeletionDecision.Recheck(NOW.plus(DeletionPlanner.BURST_WINDOW)));
    assertThat(step(candidate("a", EARLIER, true, null)))
        .isEqualTo(new DeletionDecision.Close(NOW.plus(Duration.ofHours(24))));
  }

  @Test
  void forceOverridesUseAloneAndPurgeTheGracePeriodAlone() {
    DeletionRequest force = request("a", EARLIER, DELETE, true, false, false);
    DeletionRequest purge = request("a", EARLIER, DELETE, false, true, false);

    assertThat(name(step(withRecords(force, DeletionCause.RESOURCE_DELETED, EARLIER, BUSY))))
        .isEqualTo("Close");
    assertThat(name(step(withRecords(purge, DeletionCause.RESOURCE_DELETED, EARLIER, BUSY))))
        .isEqualTo("InUse");
    assertThat(step(withRecords(purge, DeletionCause.RESOURCE_DELETED, EARLIER, null)))
        .isEqualTo(new DeletionDecision.Delete(true));
    cluster = cluster("{'topics': {'massDeletion': {'limit': 0}}}");
    assertThat(name(step(withRecords(force, DeletionCause.RESOURCE_DELETED, EARLIER, BUSY))))
        .isEqualTo("MassDeletionHeld");
  }

  @Test
  void anExternalClusterWaitsOutItsGracePeriod() {
    cluster = cluster("{'external': {'bootstrapServers': 'k:1'}, 'topics': {'gracePeriod': '2m'}}");

    assertThat(((DeletionDecision.Wait) step(candidate("a", EARLIER, true, null))).notBefore())
        .isEqualTo(NOW.plusSeconds(60));
    assertThat(name(step(candidate("a", NOW.minusSeconds(120), true, null)))).isEqualTo("Delete");
  }

  @Test
  void anEphemeralNamespaceTakesItsTopicsButNeverHangsOnThem() {
    DeletionCause going = DeletionCause.EPHEMERAL_NAMESPACE_DELETED;
    cluster = cluster("{'topics': {'massDeletion': {'limit': 0}}}");

    assertThat(step(withRecords(request("a", NOW), going, NOW, null)))
        .isEqualTo(new DeletionDecision.Delete(false));
    assertThat(name(step(withRecords(request("a", NOW), going, NOW, BUSY)))).isEqualTo("InUse");
    assertThat(name(step(withRecords(request("a", NOW), going, NOW.minusSeconds(600), BUSY))))
        .isEqualTo("Keep");
    assertThat(precheck(request("a", NOW, PROTECT, false, false, false), going)).isEqualTo("Keep");
  }

  @Test
  void theLimitCountsBusyTopicsAndRecentDeletionsButNotEmptyTopics() {
    List<DeletionRequest> all = burst(8);
    all.add(candidate("busy", EARLIER, true, BUSY));
    all.add(candidate("empty", EARLIER, false, null));
    markers =
        MarkerSet.of(
            new Tombstone("recent", "1", EARLIER, true, false, List.of()),
            new Tombstone("t0", "cut-short", EARLIER, true, false, List.of()),
            new Tombstone("was-empty", "2", EARLIER, false, false, List.of()),
            new Tombstone("long-ago", "3", NOW.minusSeconds(601), true, false, List.of()));
    assertThat(plan(all).hold()).isNull();

    markers.add(markers.successor(new Closed("closed", "4", "n", "r", EARLIER, NOW)));
    Plan plan = plan(all);

    assertThat(plan.hold().topics()).hasSize(9).contains("busy");
    assertThat(name(plan.decisions().get("t0"))).isEqualTo("MassDeletionHeld");
    assertThat(name(plan.decisions().get("empty"))).isEqualTo("Delete");
  }

  @ParameterizedTest
  @CsvSource({
    "2, 0, 0, false",
    "3, 0, 0, true",
    "3, 0, 2, true",
    "3, 0, 3, false",
    "1, 2, 2, true",
    "6, 0, 5, true",
    "5, 0, 5, false"
  })
  void moreThanHalfOfTheTopicsAreHeldFromThreeOn(
      int going, int closedLately, int others, boolean held) {
    staying = others;
    for (int i = 0; i < closedLately; i++) {
      markers.add(markers.successor(new Closed("closed" + i, "id", "n", "r", EARLIER, NOW)));
    }

    assertThat(plan(burst(going)).hold() != null).isEqualTo(held);
  }

  @Test
  void externalDeletionsThatHaveLongBeenInTheirGracePeriodAreNoBurst() {
    cluster = cluster("{'external': {'bootstrapServers': 'k:1'}}");
    List<DeletionRequest> all = burst(2);
    IntStream.range(0, 10)
        .forEach(i -> all.add(candidate("old" + i, NOW.minusSeconds(3_600), true, null)));

    assertThat(plan(all).hold()).isNull();
    assertThat(plan(burst(11)).hold()).isNotNull();
  }

  @Test
  void aHigherLimitRaisesTheLeastMajorityInProportion() {
    cluster = cluster("{'topics': {'massDeletion': {'limit': 20}}}");
    staying = 0;

    assertThat(plan(burst(5)).hold()).isNull();
    assertThat(plan(burst(6)).hold()).isNotNull();
  }

  @Test
  void oneLateArrivalMakesTheWholeBurstWait() {
    List<DeletionRequest> all = burst(5);
    all.add(candidate("late", NOW, true, null));

    assertThat(plan(all).decisions().values()).allMatch(DeletionDecision.Recheck.class::isInstance);
  }

  @Test
  void aHoldOutlastsItsCauseAndTheTopicsRecords() {
    DeletionRequest last =
        request("a", EARLIER)
            .with(new Checks(DeletionCause.RESOURCE_DELETED, NOW, true, false, null));

    assertThat(name(step(last))).isEqualTo("MassDeletionHeld");
  }

  @Test
  void anAnswerCoversItsHoldWhileItShrinksAndNothingLater() {
    List<DeletionRequest> all = burst(11);
    cluster.getMetadata().getAnnotations().put(Annotations.DELETE_HELD, plan(all).hold().id());
    assertThat(plan(all).decisions().values()).allMatch(DeletionDecision.Close.class::isInstance);
    assertThat(name(step(all.get(3)))).isEqualTo("Close");

    all.add(candidate("later", EARLIER.plusSeconds(1), true, null));
    assertThat(plan(all).hold().topics()).containsExactly("later");
  }

  @Test
  void keepingWinsAndAMistypedAnswerDoesNothing() {
    List<DeletionRequest> all = burst(11);
    String id = plan(all).hold().id();
    for (String wrong :
        List.of(
            "true", "", "-", id.replace("2030", "2031"), MassDeletionHoldId.of("other", EARLIER))) {
      cluster.getMetadata().getAnnotations().put(Annotations.DELETE_HELD, wrong);
      assertThat(plan(all).held()).as(wrong).isEqualTo(11);
    }

    cluster.getMetadata().getAnnotations().put(Annotations.DELETE_HELD, id);
    cluster.getMetadata().getAnnotations().put(Annotations.KEEP_HELD, id);
    assertThat(plan(all).decisions().values()).allMatch(DeletionDecision.Keep.class::isInstance);
  }

  @Test
  void aManagedTopicsTombstoneExpiresOnlyUnderATtlThatIsWrittenDown() {
    Instant old = NOW.minus(Duration.ofDays(400));
    Tombstone managed = new Tombstone("managed", "1", old, true, true, List.of());
    markers = MarkerSet.of(managed, new Deleted("managed", "1", old, true));
    Function<String, List<Marker>> spent =
        spec ->
            new DeletionCleanupPlanner(markers, DeletionRules.of(cluster(spec).spec()), NOW)
                .obsolete((namespace, name) -> true, null, Map.of());

    assertThat(spent.apply("{}")).isEmpty();
    assertThat(spent.apply("{'topics': {'tombstoneTtl': '7d'}}")).containsExactly(managed);
  }

  @Test
  void theSweeperLeavesMarkersThatStillHaveWorkToDo() {
    Instant old = NOW.minus(Duration.ofDays(8));
    Owner released = new Owner("released", "n", "released", "1", Set.of(), false, false);
    Tombstone expired = new Tombstone("expired", "3", old, true, false, List.of());
    Deleted lifted = new Deleted("lifted", "5", old, true);
    Closed due = new Closed("closed", "2", "n", "closed", old, NOW);
    markers =
        MarkerSet.of(
            released,
            new Owner("live", "n", "live", "0", Set.of(), false, false),
            new Owner("closed", "n", "closed", "2", Set.of(), false, false),
            due,
            new Closed("early", "6", "n", "early", old, NOW.plusSeconds(1)),
            expired,
            new Deleted("expired", "3", old, true),
            new Tombstone("has-offsets", "4", old, true, false, List.of()),
            new Deleted("has-offsets", "4", old, false),
            lifted);
    DeletionCleanupPlanner sweep =
        new DeletionCleanupPlanner(markers, DeletionRules.of(cluster.spec()), NOW);
    Map<String, Instant> knownForLong = Map.of("3", old, "4", old, lifted.topicId(), old);

    assertThat(sweep.obsolete((namespace, name) -> name.equals("live"), null, knownForLong))
        .containsExactlyInAnyOrder(released, expired);
    assertThat(sweep.obsolete((namespace, name) -> true, old, knownForLong))
        .containsExactlyInAnyOrder(expired, lifted);
    assertThat(
            sweep.obsolete(
                (namespace, name) -> true, old, Map.of(lifted.topicId(), NOW.minusSeconds(59))))
        .as("an old deletion that the guards have only just heard of")
        .containsExactly(expired);
    assertThat(sweep.dueForPurge((namespace, topic) -> false)).containsExactly(due);
    assertThat(sweep.dueForPurge((namespace, topic) -> true)).isEmpty();
  }

  private String precheck(DeletionRequest request, DeletionCause cause) {
    return new DeletionPlanner(cluster, NOW)
        .precheck(request, cause)
        .map(DeletionPlannerTest::name)
        .orElse("passes");
  }

  private Plan plan(List<DeletionRequest> candidates) {
    return new DeletionPlanner(cluster, NOW).plan(candidates, markers, count -> staying >= count);
  }

  private DeletionDecision step(DeletionRequest candidate) {
    return plan(List.of(candidate)).decisions().get(candidate.uid());
  }

  private static String name(DeletionDecision step) {
    return step instanceof DeletionDecision.Wait wait
        ? wait.reason().text()
        : step.getClass().getSimpleName();
  }

  private static List<DeletionRequest> burst(int size) {
    return new ArrayList<>(
        IntStream.range(0, size).mapToObj(i -> candidate("t" + i, EARLIER, true, null)).toList());
  }

  private static DeletionRequest candidate(
      String name, Instant at, boolean records, TopicInUse busy) {
    return request(name, at)
        .with(new Checks(DeletionCause.RESOURCE_DELETED, at, false, records, busy));
  }

  private static DeletionRequest withRecords(
      DeletionRequest request, DeletionCause cause, Instant arrived, TopicInUse busy) {
    return request.with(new Checks(cause, arrived, false, true, busy));
  }

  private static DeletionRequest request(String uid, Instant at) {
    return request(uid, at, DELETE, false, false, false);
  }

  private static DeletionRequest request(
      String name,
      Instant at,
      DeletionPolicy policy,
      boolean force,
      boolean purge,
      boolean paused) {
    KafkaTopic resource = new KafkaTopic();
    resource.setMetadata(
        new ObjectMetaBuilder()
            .withName(name)
            .withUid(name)
            .withDeletionTimestamp(at.toString())
            .addToAnnotations(Annotations.FORCE_DELETE, String.valueOf(force))
            .addToAnnotations(Annotations.PURGE, String.valueOf(purge))
            .addToAnnotations(Annotations.PAUSED, String.valueOf(paused))
            .build());
    resource.setSpec(
        new ObjectMapper().convertValue(Map.of("deletionPolicy", policy), KafkaTopicSpec.class));
    return DeletionRequest.of(resource);
  }

  private static KafkaCluster cluster(String spec) {
    KafkaCluster cluster = new KafkaCluster();
    cluster.setMetadata(
        new ObjectMetaBuilder().withNamespace("kafka").withName("main").withUid("u").build());
    try {
      cluster.setSpec(
          new ObjectMapper().readValue(spec.replace('\'', '"'), KafkaClusterSpec.class));
    } catch (IOException e) {
      throw new IllegalArgumentException(spec, e);
    }
    return cluster;
  }
}
