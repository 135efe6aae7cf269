package dev.castellan.operator.topic.observe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.operator.topic.observe.PollSchedule.Due;
import java.time.Instant;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PollScheduleTest {
  private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

  /** The seconds at which everything is read, when asked every two. */
  private static List<Integer> readings(
      boolean guarded, int topics, int seconds, boolean backlog, IntToLongFunction changes) {
    PollSchedule pace = new PollSchedule(guarded);
    return IntStream.iterate(0, at -> at <= seconds, at -> at + 2)
        .filter(
            at ->
                pace.next(START.plusSeconds(at), topics, changes.applyAsLong(at), backlog)
                    == Due.EVERYTHING)
        .boxed()
        .toList();
  }

  @Test
  void aSmallClusterIsAlwaysRead() {
    assertThat(readings(true, 100, 6, false, at -> 0)).containsExactly(0, 2, 4, 6);
  }

  @Test
  void aLargeOneIsReadAtAChangeAndEverMoreRarelyForABrokerThatLags() {
    assertThat(readings(true, 10_000, 400, false, at -> at < 30 ? 0 : 1))
        .containsExactly(0, 30, 38, 70, 190, 310);
  }

  @Test
  void aBrokerThatLagsByAFewSecondsStillShowsWithinTen() {
    assertThat(readings(true, 1_000, 10, false, at -> 1)).containsExactly(0, 2, 6);
  }

  @Test
  void manyChangesAreReadAtOnceUnlessWorkPilesUp() {
    assertThat(readings(true, 10_000, 8, false, at -> at * 100)).containsExactly(0, 2, 4, 6, 8);
    assertThat(readings(true, 10_000, 16, true, at -> at * 100)).containsExactly(0, 8, 16);
    assertThat(readings(true, 750, 12, true, at -> at * 100)).containsExactly(0, 6, 12);
    assertThat(readings(true, 100, 4, true, at -> at * 100)).containsExactly(0, 2, 4);
  }

  @Test
  void onlyTheFirstOfARunOfBusyPollsIsASurge() {
    PollSchedule pace = new PollSchedule(true);

    assertThat(IntStream.of(49, 50, 900, 60, 0, 1_000).mapToObj(pace::isSurge))
        .containsExactly(false, true, false, false, false, true);
  }

  @Test
  void withoutGuardsSilenceMeansNothing() {
    assertThat(readings(false, 10_000, 12, false, at -> 0)).containsExactly(0, 4, 8, 12);
  }
}
