package dev.castellan.operator.topic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.topic.TopicValidation;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.operator.testing.ShiftedClock;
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
    Agenda agenda = new Agenda(CLOCK);
    IntStream.range(0, 10_000).forEach(i -> agenda.routine("after-restart-" + i));
    IntStream.range(0, 5_000).forEach(i -> agenda.asked("burst-" + i));
    agenda.asked("new");
    agenda.asked("burst-0");

    assertThat(agenda.size()).isEqualTo(15_001);
    assertThat(agenda.take(500))
        .contains("new", "burst-0")
        .doesNotHaveDuplicates()
        .noneMatch(key -> key.startsWith("after-restart"));
  }

  @Test
  void anAlarmRingsOnceAndNotEarly() {
    Agenda agenda = new Agenda(CLOCK);
    agenda.after(Duration.ofSeconds(3), "later");
    agenda.after(Duration.ofSeconds(5), "now");
    agenda.after(Duration.ZERO, "now");

    assertThat(agenda.take(10)).containsExactly("now");
    assertThat(agenda.take(10)).isEmpty();
    assertThat(agenda.idleFor(Duration.ofMinutes(1))).isEqualTo(Duration.ofSeconds(3));
  }

  @Test
  void brokersGetABoundedLoadAndTheNewestTopicAndOtherNamespacesGoNext() {
    CreationGate gate = new CreationGate(CLOCK);
    List<Member> burst = IntStream.range(0, 5_000).mapToObj(SchedulingTest::member).toList();
    List<Member> admitted = burst.stream().filter(member -> gate.admits(member, 3)).toList();
    assertThat(admitted).hasSize(16);

    admitted.subList(0, 7).forEach(gate::leave);
    assertThat(gate.nextWave()).as("while most of the last wave is under way").isEmpty();

    gate.leave(admitted.get(7));
    assertThat(gate.nextWave()).startsWith(burst.get(4_999), burst.get(2_500), burst.get(16));
  }

  @Test
  void aTrickleGathersUntilItIsAsLargeAsWhatIsUnderWay() {
    CreationGate gate = new CreationGate(CLOCK);
    List<Member> topics = IntStream.range(0, 20).mapToObj(SchedulingTest::member).toList();
    assertThat(topics.subList(0, 10)).allMatch(member -> gate.admits(member, 1));
    gate.nextWave();

    assertThat(topics.subList(10, 19)).noneMatch(member -> gate.admits(member, 1));
    assertThat(gate.nextWave()).isEmpty();
    assertThat(gate.admits(topics.get(19), 1)).isFalse();
    assertThat(gate.nextWave()).hasSize(10);
  }

  @Test
  void aTopicThatComesAloneDoesNotWaitForTheNextWave() {
    CreationGate gate = new CreationGate(CLOCK);
    List<Member> burst = IntStream.range(0, 5_000).mapToObj(SchedulingTest::member).toList();
    burst.forEach(gate::arrived);

    assertThat(burst.stream().filter(member -> gate.admits(member, 40)))
        .containsExactly(burst.get(0), burst.get(1), burst.get(2_500));
    assertThat(burst.stream().filter(gate::cameAlone))
        .containsExactly(burst.get(0), burst.get(2_500));
  }

  @Test
  void topicsThatAreNotReadyToBeCreatedKeepNoLoneOneOut() {
    ShiftedClock clock = new ShiftedClock(Duration.ZERO);
    CreationGate gate = new CreationGate(clock);
    List<Member> burst = IntStream.range(0, 2_501).mapToObj(SchedulingTest::member).toList();
    for (Member withoutFinalizer : burst.subList(0, 10)) {
      gate.arrived(withoutFinalizer);
      clock.advance(Duration.ofMillis(600));
    }
    burst.subList(10, 2_500).forEach(member -> gate.admits(member, 1));

    gate.arrived(burst.get(2_500));

    assertThat(gate.admits(burst.get(2_500), 1)).isTrue();
    assertThat(burst.subList(0, 10).stream().filter(member -> gate.admits(member, 1))).hasSize(2);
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
  void aLargeTopicThatIsRefusedOrQuickDoesNotSetTheSize(int served, int nextWave) {
    CreationGate gate = new CreationGate(CLOCK);
    Member large = member(0);
    gate.admits(large, 1_000);
    large.serving = served;
    gate.leave(large);
    gate.nextWave();

    assertThat(IntStream.range(1, 2_000).filter(i -> gate.admits(member(i), 1))).hasSize(nextWave);
  }

  /** The sizes of a burst's waves, given the milliseconds that each takes by number and size. */
  private static List<Integer> waves(int count, IntBinaryOperator millis) {
    AtomicLong now = new AtomicLong();
    InstantSource time = () -> Instant.ofEpochMilli(now.get());
    CreationGate gate = new CreationGate(time.withZone(ZoneOffset.UTC));
    List<Member> wave =
        IntStream.range(0, 40_000)
            .mapToObj(SchedulingTest::member)
            .filter(member -> gate.admits(member, 1))
            .toList();
    List<Integer> sizes = new ArrayList<>();
    while (sizes.size() < count) {
      now.addAndGet(millis.applyAsInt(sizes.size(), wave.size()));
      sizes.add(wave.size());
      wave.forEach(member -> member.serving = 1);
      wave.forEach(gate::leave);
      wave = gate.nextWave();
    }
    return sizes;
  }

  private static Member member(int arrival) {
    KafkaTopic resource = new KafkaTopic();
    resource.getMetadata().setNamespace(arrival == 2_500 ? "small" : "big");
    resource.getMetadata().setName("topic-" + arrival);
    return new Member(resource, TopicValidation.check(resource), KafkaTopicStatus.EMPTY, arrival);
  }
}
