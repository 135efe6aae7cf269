package dev.castellan.core.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.core.backup.ArchivedPartition;
import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.ArchivedTopic.Committed;
import dev.castellan.core.backup.Checkpoint;
import dev.castellan.core.backup.CheckpointPlanner;
import dev.castellan.core.backup.OffsetRange;
import dev.castellan.core.restore.RestoreRequest.Selector;
import dev.castellan.core.restore.RestoreRequest.Tenant;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Times are seconds, and the cluster that gets the records has the id "own". */
class RestorePlanningTest {
  private static final long REQUESTED = 1_000;

  private Instant until;
  private Tenant tenant;

  /** A topic of one partition, whose name is its id up to the "#". */
  private static final class Topic {
    final String id;
    final long firstSeen;
    long start;
    long archived;
    long end;
    Instant deletedAt;
    Instant completeUntil;
    String owner;
    boolean restoring;
    boolean closed;
    boolean stale;

    Topic(String id, long firstSeen, long records) {
      this.id = id;
      this.firstSeen = firstSeen;
      archived = records;
      end = records;
    }

    Topic deleted(long time) {
      deletedAt = at(time);
      return this;
    }

    ArchivedTopic build() {
      Map<Integer, Committed> offsets = Map.of(0, new Committed(end, null));
      return new ArchivedTopic(
          id,
          id.split("#", 2)[0],
          new ArchivedTopic.Settings(owner, 3, Map.of(), Map.of(), restoring, closed),
          at(firstSeen),
          deletedAt,
          completeUntil,
          stale,
          List.of(new ArchivedPartition(start, archived, null, start, end)),
          Map.of("shop.reader", offsets, "billing.reader", offsets),
          List.of(),
          archived - start,
          0);
    }
  }

  @Test
  void theLostClusterWinsOverEmptyAndHalfRestoredTopics() {
    Topic half = new Topic("b#new", 900, 40);
    half.restoring = true;
    SourceCluster lost = cluster("lost", 800, new Topic("a#old", 0, 50), new Topic("b#old", 0, 50));
    SourceCluster own = cluster("own", 2_000, new Topic("a#new", 900, 0), half);

    assertThat(select(List.of(named("a"), named("b")), lost, own))
        .containsExactly("a#old", "b#old");
    assertThat(select(List.of(named("*")), lost, own)).containsExactly("a#old", "b#old");
  }

  @Test
  void aLaterClusterWinsOnlyIfItTookOverTheRecords() {
    SourceCluster lost = cluster("lost", 800, new Topic("a#old", 0, 50));
    SourceCluster few = cluster("own", 2_000, new Topic("a#new", 900, 3));

    assertThat(select("a", lost, cluster("own", 2_000, new Topic("a#new", 900, 60))))
        .containsExactly("a#new");
    assertStalls(() -> select("a", lost, few), "spec.sourceClusterId");
    assertThat(select(List.of(new Selector("a", "b", "a#old")), lost, few))
        .containsExactly("a#old");
    until = at(700);
    assertThat(select("a", lost, few)).containsExactly("a#old");
  }

  @Test
  void amongClustersThatRanTogetherOnlyTheOwnOrItsNamesakeIsChosen() {
    Checkpoint checkpoint = checkpoint(2_000, new Topic("a#staging", 100, 90));
    SourceCluster staging = new SourceCluster("staging", "kafka/staging", at(0), checkpoint);
    SourceCluster test =
        new SourceCluster("t", "kafka/test", at(0), checkpoint(2_000, new Topic("a#test", 0, 9)));

    assertThat(select("a", staging, cluster("own", 2_000, new Topic("a#own", 0, 5))))
        .containsExactly("a#own");
    assertThat(select("*", staging, cluster("lost", 800, new Topic("a#lost", 0, 5))))
        .containsExactly("a#lost");
    assertStalls(() -> select("a", staging, test), "from several clusters");
  }

  @Test
  void aNameFindsADeletedTopicAndAGlobDoesNot() {
    Topic first = new Topic("a#1", 0, 5).deleted(100);
    Topic second = new Topic("a#2", 200, 5).deleted(300);
    SourceCluster own = cluster("own", 2_000, first, second, new Topic("a#3", 400, 0));
    SourceCluster earlier =
        cluster("earlier", -1, new Topic("a#0", -9, 1), new Topic("b#0", -9, 1));
    SourceCluster lost = cluster("lost", 800, first, new Topic("b#1", 0, 5));

    assertThat(select("a", own)).containsExactly("a#2");
    assertThat(select("*", earlier, lost)).containsExactly("b#1");
    assertStalls(() -> select("a*", lost), "A glob matches no deleted topic");
    until = at(150);
    assertThat(select("a", own)).containsExactly("a#1");
  }

  @Test
  void aTopicThatKafkaEmptiedIsRestoredFromItsEndedArchive() {
    Topic ended = new Topic("a#x", 0, 5).deleted(100);
    SourceCluster lost = cluster("lost", 800, ended, new Topic("a#x.1", 100, 0));

    assertThat(select("a", lost)).containsExactly("a#x");
    assertThat(select("*", lost)).containsExactly("a#x");
  }

  @Test
  void untilIncludesWhatADeletedTopicGotAfterItsEndWasLastSeen() {
    Topic deleted = new Topic("a#1", 0, 10).deleted(20);
    deleted.archived = 15;
    List<Checkpoint> history =
        List.of(checkpoint(10, new Topic("a#1", 0, 10)), checkpoint(20, deleted));

    assertThat(cut(15, history)).isEqualTo(new PartitionCut(0, 10, 15, 15_000));
    assertThat(cut(25, history)).isEqualTo(new PartitionCut(0, 15, 15, 25_000));
  }

  @Test
  void anUnrelatedClusterInTheSameDestinationIsNotRead() {
    SourceCluster own = cluster("own", 2_000, new Topic("a#own", 900, 0));
    SourceCluster staging = new SourceCluster("staging", "kafka/staging", at(0), checkpoint(1_990));
    SourceCluster renamed = new SourceCluster("renamed", "kafka/old", at(0), checkpoint(800));

    assertThat(readable(own, staging, renamed)).containsExactly("own", "renamed");
    assertThat(readable(own, staging, renamed, cluster("lost", 800)))
        .containsExactly("own", "lost");
    tenant = new Tenant("shop", "shop.");
    assertThat(readable(own, staging, renamed)).containsExactly("own");
  }

  @Test
  void whatACancelledRestoreLeftIsNotTakenForTheTopic() {
    Topic purged = new Topic("a#1", 0, 100).deleted(100);
    SourceCluster own = cluster("own", 2_000, purged, new Topic("a#2", 200, 40).deleted(300));

    assertStalls(() -> select("a", own), "spec.topics[].topicId");
    assertThat(select(List.of(new Selector("a", null, "a#1")), own)).containsExactly("a#1");
  }

  @Test
  void aNamedTopicIsTakenOutOfGlobs() {
    SourceCluster lost = cluster("lost", 800, new Topic("a#1", 0, 5), new Topic("b#1", 0, 5));

    assertThat(select(List.of(named("*"), new Selector("a", "c", null)), lost))
        .containsExactly("b#1", "a#1");
  }

  @Test
  void groupsStandWhereTheyDidAtTheTimeThatAllTopicsReach() {
    Topic input = new Topic("input#1", 0, 1_000);
    Topic output = new Topic("output#1", 0, 900);
    output.completeUntil = at(780);
    SourceCluster lost = cluster("lost", 800, input, output);
    var history = Map.of(at(780), checkpoint(780, new Topic("input#1", 0, 900)));

    TopicCut cut =
        planner()
            .whole(
                List.of(source(lost, input), source(lost, output)),
                time -> Optional.ofNullable(history.get(time)))
            .get(0);

    assertThat(cut.offsets()).containsExactly(new OffsetRange(0, 0, 1_000));
    assertThat(cut.groups()).containsEntry("shop.reader", Map.of(0, new Committed(900, null)));
  }

  @Test
  void aTopicInItsGracePeriodComesBackOnlyByName() {
    Topic closed = new Topic("a#1", 0, 5);
    closed.closed = true;
    SourceCluster lost = cluster("lost", 800, closed, new Topic("b#1", 0, 5));

    assertThat(select("*", lost)).containsExactly("b#1");
    assertThat(select("a", lost)).containsExactly("a#1");
  }

  @Test
  void twoTopicsCannotShareATarget() {
    SourceCluster lost = cluster("lost", 800, new Topic("a#1", 0, 5), new Topic("b#1", 0, 5));

    assertThat(select(List.of(named("*"), named("a"), named("a")), lost)).hasSize(2);
    assertStalls(() -> select(List.of(named("a"), new Selector("b", "a", null)), lost), "both");
  }

  @Test
  void aTenantGetsOnlyWhatItOwnedIntoItsPrefixForItsGroups() {
    Topic mine = new Topic("shop.a#1", 0, 5);
    mine.owner = "shop";
    Topic foreign = new Topic("shop.b#1", 0, 5);
    foreign.owner = "kafka";
    SourceCluster lost = cluster("lost", 800, mine, foreign, new Topic("shop.c#1", 0, 5));
    tenant = new Tenant("shop", "shop.");

    assertThat(select("*", lost)).containsExactly("shop.a#1");
    assertStalls(
        () -> select(List.of(new Selector("shop.b", null, "shop.b#1")), lost), "has no topic");
    assertStalls(
        () -> select(List.of(new Selector("shop.a", "billing.a", null)), lost), "start with");
    assertThat(whole(source(lost, mine)).groups()).containsOnlyKeys("shop.reader");
  }

  @Test
  void aRunningBackupIsWaitedForButNotForever() {
    Topic topic = new Topic("a#1", 0, 5);
    SourceCluster behind = cluster("own", 995, topic);
    topic.completeUntil = at(500);
    SourceCluster heldBack = cluster("own", 1_200, topic);

    assertWaits(() -> await("a", 1_002, behind));
    assertWaits(() -> await("new", 1_002, behind));
    assertStalls(() -> await("new", 1_202, heldBack), "has no topic");
    assertThat(await("a", 1_202, heldBack)).hasSize(1);
    assertThat(await("a", 1_002, cluster("lost", 900, topic))).hasSize(1);
    until = at(600);
    assertWaits(() -> await("a", 1_202, heldBack));
    assertStalls(() -> await("a", 1_002, cluster("lost", 900, topic)), "reaches only to");
  }

  @Test
  void whatADeletedTopicHadBeyondItsBackupIsAGap() {
    Topic topic = new Topic("a#1", 0, 5);
    topic.end = 9;
    assertThat(whole(source(cluster("lost", 800, topic), topic)).uncopied()).isEmpty();

    topic.deleted(700);
    TopicCut cut = whole(source(cluster("lost", 800, topic), topic));

    assertThat(cut.uncopied()).containsExactly(new OffsetRange(0, 5, 9));
    assertThat(cut.time()).isEqualTo(at(700));
    ArchivedTopic settled = CheckpointPlanner.withFinalGaps(topic.build(), true, at(800));
    assertThat(whole(new SourceTopic(cut.source().cluster(), settled, "a", true)).uncopied())
        .isEqualTo(cut.uncopied());
  }

  @Test
  void untilLiesBetweenTheCheckpointsAroundIt() {
    Topic stale = new Topic("a#1", 0, 20);
    stale.stale = true;
    List<Checkpoint> history =
        List.of(
            checkpoint(10, new Topic("a#1", 0, 10)),
            checkpoint(20, new Topic("a#1", 0, 20)),
            checkpoint(30, stale),
            checkpoint(40, new Topic("a#1", 0, 40)),
            checkpoint(500, new Topic("a#1", 0, 50)));

    assertThat(cut(15, history)).isEqualTo(new PartitionCut(0, 10, 20, 15_000));
    assertThat(cut(25, history)).isEqualTo(new PartitionCut(0, 20, 40, 25_000));
    assertThat(cut(35, history)).isEqualTo(new PartitionCut(0, 20, 40, 35_000));
    // Nothing was written from 40 to 490.
    assertThat(cut(300, history)).isEqualTo(new PartitionCut(0, 40, 40, 300_000));
    // The offsets of the checkpoint at 20 were read until 21.
    assertThat(cut(20, history).certain()).isEqualTo(10);
    assertThat(cut(501, history)).isEqualTo(new PartitionCut(0, 50, 50, 501_000));
  }

  @Test
  void beforeTheFirstCheckpointTimestampsDecideUnlessRecordsHaveExpired() {
    Topic latest = new Topic("a#1", 10, 20);
    Checkpoint empty = checkpoint(10, new Topic("a#1", 10, 0));
    assertThat(cut(-5, List.of(empty, checkpoint(20, latest))))
        .isEqualTo(new PartitionCut(0, 0, 20, -5_000));

    latest.start = 3;
    assertStalls(() -> cut(-5, List.of(empty, checkpoint(20, latest))), "begins at");
  }

  @Test
  void anOffsetIsTranslatedToTheCountOfRecordsBeforeIt() {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      long[] records = LongStream.range(0, 30).filter(one -> random.nextBoolean()).toArray();
      List<Long> committed = random.longs(6, 0, 35).boxed().toList();
      OffsetTranslator translator = new OffsetTranslator(committed);
      for (int i = 0; i < records.length; i++) {
        translator.restored(records[i], 100 + i);
      }
      for (long offset : committed) {
        assertThat(translator.translate(offset, 100 + records.length))
            .isEqualTo(100 + Arrays.stream(records).filter(one -> one < offset).count());
      }
    }
  }

  private PartitionCut cut(long time, List<Checkpoint> history) {
    Checkpoint latest = history.get(history.size() - 1);
    SourceCluster cluster = new SourceCluster("lost", "kafka/main", at(0), latest);
    return planner()
        .until(
            at(time),
            List.of(new SourceTopic(cluster, latest.topics().get("a#1"), "a", true)),
            history.stream()
                .filter(one -> !one.time().isAfter(at(time)))
                .sorted((one, other) -> other.time().compareTo(one.time()))
                .iterator(),
            history.stream().filter(one -> one.time().isAfter(at(time))).iterator())
        .get(0)
        .partitions()
        .get(0);
  }

  private static Instant at(long seconds) {
    return Instant.ofEpochSecond(seconds);
  }

  private static Checkpoint checkpoint(long time, Topic... topics) {
    return new Checkpoint(
        at(time),
        at(time + 1),
        null,
        at(time - 10),
        at(time),
        List.of(),
        Arrays.stream(topics).collect(Collectors.toMap(topic -> topic.id, Topic::build)));
  }

  private static SourceCluster cluster(String id, long time, Topic... topics) {
    return new SourceCluster(id, "kafka/main", at(0), checkpoint(time, topics));
  }

  private static SourceTopic source(SourceCluster cluster, Topic topic) {
    return new SourceTopic(cluster, topic.build(), "target", true);
  }

  private static Selector named(String name) {
    return new Selector(name, null, null);
  }

  private RestoreRequest request(List<Selector> topics) {
    return new RestoreRequest(
        "uid", "kafka/main", false, null, at(REQUESTED), topics, until, true, tenant, null, false);
  }

  private TopicCut whole(SourceTopic source) {
    return planner().whole(List.of(source), time -> Optional.empty()).get(0);
  }

  private List<String> readable(SourceCluster... all) {
    return SourceClusters.readable(request(List.of()), "own", List.of(all), at(2_000)).stream()
        .map(SourceCluster::id)
        .toList();
  }

  private CutPlanner planner() {
    return new CutPlanner(request(List.of()));
  }

  private List<String> select(String name, SourceCluster... clusters) {
    return select(List.of(named(name)), clusters);
  }

  private List<String> select(List<Selector> topics, SourceCluster... clusters) {
    return new SourceSelector(request(topics), "own", List.of(clusters))
        .select().stream().map(source -> source.topic().id()).toList();
  }

  private List<SourceTopic> await(String name, long now, SourceCluster cluster) {
    var selector = new SourceSelector(request(List.of(named(name))), "own", List.of(cluster));
    return new BackupWait(selector, at(now)).sources();
  }

  private static void assertStalls(ThrowingCallable step, String message) {
    assertThatThrownBy(step)
        .hasMessageContaining(message)
        .isInstanceOfSatisfying(RestoreException.class, e -> assertThat(e.isStalled()).isTrue());
  }

  private static void assertWaits(ThrowingCallable step) {
    assertThatThrownBy(step)
        .isInstanceOfSatisfying(RestoreException.class, e -> assertThat(e.isStalled()).isFalse());
  }
}
