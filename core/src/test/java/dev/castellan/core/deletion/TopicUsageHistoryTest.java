package dev.castellan.core.deletion;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.model.GroupMember;
import dev.castellan.core.model.Partition;
import dev.castellan.core.model.TopicState;
import dev.castellan.crds.cluster.TopicRules.InUseIgnore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A deletion without the guard, read every two seconds, with the default window and period. */
class TopicUsageHistoryTest {
  private static final Instant REQUESTED = Instant.parse("2030-01-01T12:00:00Z");
  private static final Duration WINDOW = Duration.ofMinutes(5);
  private static final Duration DAY = Duration.ofHours(24);
  private static final Duration STEP = Duration.ofSeconds(2);
  private static final TopicState TOPIC =
      new TopicState(
          "t",
          "id",
          List.of(new Partition(0, 0, List.of(0), List.of(0), null, List.of(), List.of())));

  private Instant now = REQUESTED;
  private TopicUsageHistory history = TopicUsageHistory.start(now);
  private ExternalGracePeriod grace = ExternalGracePeriod.resume(REQUESTED, null, DAY, now);
  private InUseIgnore ignore = new InUseIgnore(null, null, null);
  private List<GroupMember> members = List.of();
  private Map<String, Map<String, Long>> positions = Map.of();
  private Set<String> rebalancing = Set.of();
  private Set<String> undescribed = Set.of();
  private boolean listedAll = true;
  private boolean complete = true;
  private long written = 100;

  @Test
  void aTopicIsWatchedForAWindowUnlessItWasNeverWritten() {
    assertThat(timeUntilIdle()).isEqualTo(WINDOW);

    history = TopicUsageHistory.start(now);
    written = 0;
    listedAll = false;
    rebalancing = Set.of("new");
    assertThat(look()).isNull();
  }

  @Test
  void aWholeWindowPassesAfterTheLastMember() {
    timeUntilIdle();
    members = List.of(member("billing", "t"));
    assertThat(look()).isEqualTo(new TopicInUse("Group \"billing\" has members on it.", null));

    members = List.of();
    assertThat(timeUntilIdle()).isEqualTo(WINDOW);
  }

  @Test
  void aCommitShowsAConsumerThatNoReadingSawButAnExpiryDoesNot() {
    positions = Map.of("nightly", Map.of("t", 40L), "old", Map.of("t", 1L));
    assertThat(timeUntilIdle()).isEqualTo(WINDOW);
    positions = Map.of("nightly", Map.of("t", 40L));
    assertThat(look()).isNull();

    positions = Map.of("nightly", Map.of("t", 100L));
    assertThat(look().evidence()).isEqualTo("Group \"nightly\" read it lately.");
  }

  @Test
  void aRebalanceLongerThanTheWindowHoldsTheTopicOfAGroupThatNeverCommits() {
    members = List.of(member("billing", "t"), member("billing", "other"));
    look();
    members = List.of(member("billing"), member("billing", "other"));
    rebalancing = Set.of("billing");
    for (int i = 0; i < 400; i++) {
      assertThat(look().evidence()).contains("\"billing\" is rebalancing");
    }

    rebalancing = Set.of();
    assertThat(timeUntilIdle()).isEqualTo(WINDOW);
  }

  @Test
  void aRebalancingGroupCountsUnlessItIsKnownToReadOtherTopics() {
    timeUntilIdle();
    members = List.of(member("new"));
    rebalancing = Set.of("new");
    assertThat(look().evidence()).contains("Kafka does not say what it reads");

    positions = Map.of("new", Map.of("other", 1L));
    assertThat(look()).isNull();
  }

  @Test
  void theWindowDoesNotBeginDuringARebalanceThatHidesWhatAGroupReads() {
    members = List.of(member("billing"));
    rebalancing = Set.of("billing");
    for (int i = 0; i < 400; i++) {
      look();
    }

    members = List.of();
    rebalancing = Set.of();
    assertThat(timeUntilIdle()).isEqualTo(WINDOW);
  }

  @Test
  void groupsThatMayNotBeSeenHoldItAndNameThePermission() {
    timeUntilIdle();
    listedAll = false;
    undescribed = Set.of("secret");
    assertThat(look().evidence())
        .contains("Describe on the cluster", "\"secret\"", "spec.topics.inUseIgnore.groups");

    listedAll = true;
    ignore = new InUseIgnore(List.of("sec*"), null, null);
    assertThat(timeUntilIdle()).isEqualTo(WINDOW);
  }

  @Test
  void ignoredGroupsCountInNoWay() {
    timeUntilIdle();
    members = List.of(member("mirror", "t"));
    rebalancing = Set.of("mirror");
    long position = 0;
    for (InUseIgnore rule :
        List.of(
            new InUseIgnore(List.of("mirror"), null, null),
            new InUseIgnore(null, List.of("app"), null))) {
      ignore = rule;
      positions = Map.of("mirror", Map.of("t", ++position));
      assertThat(look()).isNull();
    }
  }

  @Test
  void timeInWhichNothingCouldBeSeenIsNotIdleTime() {
    timeUntilIdle();
    now = now.plusSeconds(60);
    assertThat(timeUntilIdle()).isEqualTo(WINDOW);

    complete = false;
    look();
    complete = true;
    assertThat(timeUntilIdle()).isEqualTo(WINDOW);
    assertThat(grace.start()).isEqualTo(REQUESTED);
  }

  @Test
  void aUseStartsTheGracePeriodAgainAndANewOperatorKeepsItsEnd() {
    assertThat(grace.extend(look(), DAY, now).until()).isNull();
    assertThat(grace.extend(look(), DAY, now)).isNotNull();
    timeUntilIdle();
    assertThat(grace.extend(look(), DAY, now)).as("the planner's own grace period").isNull();

    now = REQUESTED.plus(Duration.ofHours(23));
    Instant end = now.plus(DAY);
    written++;
    assertThat(look().evidence()).contains("A producer wrote");
    look();
    assertThat(grace.extend(look(), DAY, now).until()).isEqualTo(end);
    timeUntilIdle();
    TopicInUse waiting = grace.extend(look(), DAY, now);
    assertThat(waiting.gracePeriod()).isTrue();

    ExternalGracePeriod resumed = ExternalGracePeriod.resume(REQUESTED, waiting.until(), DAY, now);
    assertThat(resumed.extend(null, DAY, end.minusSeconds(1)).until()).isEqualTo(end);
    assertThat(resumed.extend(null, DAY, end)).isNull();
  }

  @Test
  void withNoEndInStatusAnOldDeletionGetsAWholeGracePeriod() {
    now = REQUESTED.plus(Duration.ofDays(3));

    assertThat(ExternalGracePeriod.resume(REQUESTED, null, DAY, now).extend(null, DAY, now).until())
        .isEqualTo(now.plus(DAY));
  }

  private Duration timeUntilIdle() {
    Instant from = now;
    while (look() != null) {
      assertThat(now).isBefore(from.plus(DAY));
    }
    return Duration.between(from, now).minus(STEP);
  }

  private TopicInUse look() {
    var groups =
        new ObservedGroups(members, positions, rebalancing, undescribed, listedAll, complete);
    history = history.next("t", written, new GroupUsageCheck(ignore, groups), WINDOW, now);
    grace = grace.usedAt(history.usedAt());
    var facts =
        new TopicUsageCheck.Observations(
            groups, null, Map.of(), Map.of("t", history), written == 0 ? Set.of("t") : Set.of());
    Optional<TopicInUse> busy =
        new TopicUsageCheck(ignore, facts, any -> Optional.empty(), now).check(TOPIC, WINDOW);
    now = now.plus(STEP);
    return busy.orElse(null);
  }

  private static GroupMember member(String group, String... topics) {
    return new GroupMember(group, "app", "10.0.0.1", Set.of(topics));
  }
}
