package dev.castellan.core.backup;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CheckpointPlanningTest {
  private static final Instant START = Instant.parse("2030-01-01T12:00:00Z");

  private final CompletionTracker completion = new CompletionTracker();
  private Checkpoint latest;

  @Test
  void recoverableUntilNeverPassesARecordThatIsNotArchivedAndCatchesUp() {
    for (int seed = 0; seed < 50; seed++) {
      Random random = new Random(seed);
      CheckpointPlanningTest history = new CheckpointPlanningTest();
      List<Long> ends = new ArrayList<>(List.of(0L));
      long archived = 0;
      history.next(0, 0, log(0, 0));
      for (int second = 1; second < 200; second++) {
        ends.add(ends.get(second - 1) + random.nextInt(3));
        archived =
            random.nextInt(40) == 0 ? random.nextLong(archived, ends.get(second) + 1) : archived;
        history.next(
            second, archived, random.nextInt(10) == 0 ? Map.of() : log(0, ends.get(second)));
        int promised =
            (int)
                Duration.between(START, history.latest.recoverableUntil().orElseThrow())
                    .toSeconds();
        assertThat(ends.get(promised)).as("seed %d", seed).isLessThanOrEqualTo(archived);
      }
      history.next(200, 1_000, log(0, 1_000));
      assertThat(history.latest.recoverableUntil()).contains(START.plusSeconds(200));
    }
  }

  @Test
  void aTopicUnderSteadyTrafficIsRecoverableUntilTheLastReadingThatWasReached() {
    next(0, 0, log(0, 10));
    assertThat(latest.recoverableUntil()).isEmpty();
    next(10, 5, log(0, 20));
    next(20, 25, log(0, 30));
    assertThat(latest.recoverableUntil()).contains(START.plusSeconds(10));
  }

  @Test
  void aNewTopicIsOwedFromOffsetZeroUnlessItWasOnlyExcluded() {
    ClusterSample sample = sample(10, log(40, 50));
    Checkpoint before = new Checkpoint(START, START, null, START, START, List.of(), Map.of());
    Checkpoint excluding =
        new Checkpoint(START, START, null, START, START, List.of("ord*"), Map.of());

    assertThat(CheckpointPlanner.observe(before, sample).get("id").partitions().get(0).start())
        .isZero();
    assertThat(CheckpointPlanner.observe(excluding, sample).get("id").partitions().get(0).start())
        .isEqualTo(40);
  }

  @Test
  void whatADeletedTopicsArchiveLacksBecomesAGap() {
    next(0, 4, log(0, 10));
    ArchivedTopic deleted =
        CheckpointPlanner.observe(latest, new ClusterSample(START, START, List.of(), true))
            .get("id");

    assertThat(deleted.deletedAt()).isEqualTo(START);
    assertThat(CheckpointPlanner.withFinalGaps(deleted, true, START).gaps())
        .containsExactly(new Gap(0, 4, 10, START));
    assertThat(CheckpointPlanner.withFinalGaps(deleted, false, START).gaps()).isEmpty();
    assertThat(
            CheckpointPlanner.withoutFinalGaps(
                CheckpointPlanner.withFinalGaps(deleted, true, START)))
        .isEqualTo(deleted);
  }

  @Test
  void retentionKeepsAnObjectWhileAnyPartitionNeedsIt() {
    ArchivedTopic topic =
        CheckpointPlanner.found("id", "orders", 2, START, START)
            .withContent(
                List.of(
                    new ArchivedPartition(0, 50, "x", 45, 50),
                    new ArchivedPartition(0, 8, "x", 9, 9)),
                List.of(new Gap(0, 1, 2, START), new Gap(0, 15, 30, START)),
                0,
                0);
    ArchivedTopic then =
        topic.withContent(
            List.of(
                new ArchivedPartition(0, 0, null, 20, 20), new ArchivedPartition(0, 0, null, 9, 9)),
            List.of(),
            0,
            0);

    ArchivedTopic kept = RetentionPlanner.expire(topic, then);

    assertThat(kept.partitions()).extracting(ArchivedPartition::start).containsExactly(20L, 8L);
    assertThat(kept.gaps()).containsExactly(new Gap(0, 20, 30, START));
    assertThat(RetentionPlanner.isExpired(object(20, 8), kept)).isTrue();
    assertThat(RetentionPlanner.isExpired(object(21, 8), kept)).isFalse();
    assertThat(RetentionPlanner.isExpired(object(20, 9), kept)).isFalse();
  }

  @Test
  void missingOffsetsAgreeWithASetOfBits() {
    Random random = new Random(1);
    MissingOffsets missing = new MissingOffsets(List.of());
    BitSet bits = new BitSet();
    for (int step = 0; step < 5_000; step++) {
      int from = random.nextInt(40);
      int to = from + random.nextInt(15);
      assertThat(missing.overlaps(0, from, to)).isEqualTo(!bits.get(from, to).isEmpty());
      boolean add = random.nextInt(4) == 0;
      bits.set(from, to, add);
      if (add) {
        missing.add(0, from, to);
      } else {
        missing.remove(0, from, to);
      }
      assertThat(missing.first().stream().findFirst().map(OffsetRange::from).orElse(-1L))
          .isEqualTo(bits.nextSetBit(0));
    }
  }

  private void next(int second, long archived, Map<Integer, OffsetRange> logs) {
    ClusterSample sample = sample(second, logs);
    ArchiveGrowth growth = new ArchiveGrowth(CheckpointPlanner.observe(latest, sample).get("id"));
    growth.reach(0, archived, "object");
    Instant time = sample.time();
    latest =
        new Checkpoint(
            time,
            time,
            null,
            time,
            time,
            List.of(),
            Map.of("id", completion.advance(growth.result(), time)));
  }

  private static ClusterSample sample(int second, Map<Integer, OffsetRange> logs) {
    Instant time = START.plusSeconds(second);
    return new ClusterSample(
        time,
        time,
        List.of(new ClusterSample.Topic("id", "orders", null, 1, logs, Map.of())),
        true);
  }

  private static Map<Integer, OffsetRange> log(long start, long end) {
    return Map.of(0, new OffsetRange(0, start, end));
  }

  private static ObjectHeader object(long firstEnd, long secondEnd) {
    return new ObjectHeader(
        "x",
        "id",
        "orders",
        List.of(
            new ObjectHeader.Range(0, 0, firstEnd, 1, null),
            new ObjectHeader.Range(1, 0, secondEnd, 1, null)),
        List.of(),
        0,
        0);
  }
}
