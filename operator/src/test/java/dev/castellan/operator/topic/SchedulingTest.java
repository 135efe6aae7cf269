package dev.castellan.operator.topic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.topic.TopicValidation;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.operator.testing.ShiftedClock;
import dev.castellan.operator.topic.plan.CreationThrottle;
import dev.castellan.operator.topic.state.TrackedTopic;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The order in which the loop serves a burst. */
class SchedulingTest {
  private static final Clock CLOCK = Clock.fixed(Instant.EPOCH, ZoneOffset.UTC);

  @Test
  void aNewTopicIsInTheNextBatchWhateverWaitsBeforeIt() {
    TopicWorkQueue queue = new TopicWorkQueue(CLOCK);
    IntStream.range(0, 10_000).forEach(i -> queue.addRoutine("after-restart-" + i));
    IntStream.range(0, 5_000).forEach(i -> queue.add("burst-" + i));
    queue.add("new");
    queue.add("burst-0");

    assertThat(queue.size()).isEqualTo(15_001);
    assertThat(queue.take(500))
        .contains("new", "burst-0")
        .doesNotHaveDuplicates()
        .noneMatch(key -> key.startsWith("after-restart"));
  }

  @Test
  void anAlarmRingsOnceAndNotEarly() {
    TopicWorkQueue queue = new TopicWorkQueue(CLOCK);
    queue.addAt(CLOCK.instant().plus(Duration.ofSeconds(3)), "later");
    queue.addAt(CLOCK.instant().plus(Duration.ofSeconds(5)), "now");
    queue.addAt(CLOCK.instant().plus(Duration.ZERO), "now");

    assertThat(queue.take(10)).containsExactly("now");
    assertThat(queue.take(10)).isEmpty();
    assertThat(queue.idleFor(Duration.ofMinutes(1))).isEqualTo(Duration.ofSeconds(3));
  }

  @Test
  void brokersGetABoundedLoadAndTheNewestTopicAndOtherNamespacesGoNext() {
    CreationThrottle throttle = new CreationThrottle(CLOCK);
    List<TrackedTopic> burst = IntStream.range(0, 5_000).mapToObj(SchedulingTest::tracked).toList();
    List<TrackedTopic> admitted =
        burst.stream().filter(tracked -> throttle.admits(tracked, 3)).toList();
    assertThat(admitted).hasSize(16);

    admitted.subList(0, 7).forEach(throttle::release);
    assertThat(throttle.admitNextBatch()).as("while most of the last wave is under way").isEmpty();

    throttle.release(admitted.get(7));
    assertThat(throttle.admitNextBatch())
        .startsWith(burst.get(4_999), burst.get(2_500), burst.get(16));
  }

  @Test
  void aTrickleGathersUntilItIsAsLargeAsWhatIsUnderWay() {
    CreationThrottle throttle = new CreationThrottle(CLOCK);
    List<TrackedTopic> topics = IntStream.range(0, 20).mapToObj(SchedulingTest::tracked).toList();
    assertThat(topics.subList(0, 10)).allMatch(tracked -> throttle.admits(tracked, 1));
    throttle.admitNextBatch();

    assertThat(topics.subList(10, 19)).noneMatch(tracked -> throttle.admits(tracked, 1));
    assertThat(throttle.admitNextBatch()).isEmpty();
    assertThat(throttle.admits(topics.get(19), 1)).isFalse();
    assertThat(throttle.admitNextBatch()).hasSize(10);
  }

  @Test
  void aTopicThatComesAloneDoesNotWaitForTheNextWave() {
    CreationThrottle throttle = new CreationThrottle(CLOCK);
    List<TrackedTopic> burst = IntStream.range(0, 5_000).mapToObj(SchedulingTest::tracked).toList();
    burst.forEach(throttle::arrived);

    assertThat(burst.stream().filter(tracked -> throttle.admits(tracked, 40)))
        .containsExactly(burst.get(0), burst.get(1), burst.get(2_500));
    assertThat(burst.stream().filter(throttle::isOutsideBurst))
        .containsExactly(burst.get(0), burst.get(2_500));
  }

  @Test
  void topicsThatAreNotReadyToBeCreatedKeepNoLoneOneOut() {
    ShiftedClock clock = new ShiftedClock(Duration.ZERO);
    CreationThrottle throttle = new CreationThrottle(clock);
    List<TrackedTopic> burst = IntStream.range(0, 2_501).mapToObj(SchedulingTest::tracked).toList();
    for (TrackedTopic withoutFinalizer : burst.subList(0, 10)) {
      throttle.arrived(withoutFinalizer);
      clock.advance(Duration.ofMillis(600));
    }
    burst.subList(10, 2_500).forEach(tracked -> throttle.admits(tracked, 1));

    throttle.arrived(burst.get(2_500));

    assertThat(throttle.admits(burst.get(2_500), 1)).isTrue();
    assertThat(burst.subList(0, 10).stream().filter(tracked -> throttle.admits(tracked, 1)))
        .hasSize(2);
  }

  @Test
  void aWaveIsWhatTheBrokersOpenInUnderASecond() {
    assertThat(waves(40, (wave, size) -> size * 2).get(39)).isBetween(390, 400);
    assertThat(waves(40, (wave, size) -> size * 50)).containsOnly(48);
    assertThat(waves(20, (wave, size) -> 0).get(19)).isEqualTo(2_000);
  }

  @Test
  void wavesShrinkWhenTheBrokersSlowDown() {
    assertThat(waves(40, (wave, size) -> size * (wave < 20 ? 2 : 10)).get(39)).isBetween(78, 84);
  }

  @Test
  void oneQuickWaveDoesNotBringOnAnOversizedOne() {
    List<Integer> sizes = waves(40, (wave, size) -> wave % 3 == 2 ? size * 2 : size * 11);

    assertThat(sizes.subList(20, 40)).allSatisfy(size -> assertThat(size).isBetween(85, 120));
  }

  @ParameterizedTest
  @CsvSource({"0, 48", "1000, 72"})
  void aLargeTopicThatIsRefusedOrQuickDoesNotSetTheSize(int served, int admitNextBatch) {
    CreationThrottle throttle = new CreationThrottle(CLOCK);
    TrackedTopic large = tracked(0);
    throttle.admits(large, 1_000);
    large.leadersServe(served);
    throttle.release(large);
    throttle.admitNextBatch();

    assertThat(IntStream.range(1, 2_000).filter(i -> throttle.admits(tracked(i), 1)))
        .hasSize(admitNextBatch);
  }

  /** The sizes of a burst's waves, given the milliseconds that each takes by number and size. */
  private static List<Integer> waves(int count, IntBinaryOperator millis) {
    AtomicLong now = new AtomicLong();
    InstantSource time = () -> Instant.ofEpochMilli(now.get());
    CreationThrottle throttle = new CreationThrottle(time.withZone(ZoneOffset.UTC));
    List<TrackedTopic> wave =
        IntStream.range(0, 40_000)
            .mapToObj(SchedulingTest::tracked)
            .filter(tracked -> throttle.admits(tracked, 1))
            .toList();
    List<Integer> sizes = new ArrayList<>();
    while (sizes.size() < count) {
      now.addAndGet(millis.applyAsInt(sizes.size(), wave.size()));
      sizes.add(wave.size());
      wave.forEach(tracked -> tracked.leadersServe(1));
      wave.forEach(throttle::release);
      wave = throttle.admitNextBatch();
    }
    return sizes;
  }

  private static TrackedTopic tracked(int arrival) {
    KafkaTopic resource = new KafkaTopic();
    resource.getMetadata().setNamespace(arrival == 2_500 ? "small" : "big");
    resource.getMetadata().setName("topic-" + arrival);
    return new TrackedTopic(
        resource, TopicValidation.check(resource), KafkaTopicStatus.EMPTY, arrival);
  }
}
