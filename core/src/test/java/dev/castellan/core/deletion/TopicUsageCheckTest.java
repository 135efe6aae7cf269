package dev.castellan.core.deletion;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.marker.ClientUse;
import dev.castellan.core.marker.ClusterUse;
import dev.castellan.core.marker.UseReport;
import dev.castellan.core.model.GroupMember;
import dev.castellan.core.model.Partition;
import dev.castellan.core.model.TopicState;
import dev.castellan.crds.cluster.TopicRules.InUseIgnore;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TopicUsageCheckTest {
  private static final Instant NOW = Instant.parse("2030-01-01T12:00:00Z");
  private static final Duration WINDOW = Duration.ofSeconds(300);
  private static final Instant LONG_AGO = ago(100_000);

  private final Map<Integer, UseReport> reports = new HashMap<>(Map.of(0, report(), 1, report()));
  private InUseIgnore ignore = new InUseIgnore(null, null, null);
  private List<GroupMember> members = List.of();
  private Map<String, Map<String, Long>> positions = Map.of();
  private Set<String> rebalancing = Set.of();
  private Map<Integer, Instant> down = Map.of();
  private boolean groupsComplete = true;
  private Integer leader = 0;

  @Test
  void aUseOnAFormerLeaderCountsForTheWindow() {
    reports.put(1, report(read("app\n", 299)));
    assertThat(check())
        .contains(
            new TopicInUse(
                "Client \"app\\u000a\" at 10.0.0.1 (pod shop/web) read it lately.",
                NOW.plusSeconds(1)));

    reports.put(1, report(read("app", 300)));
    assertThat(check()).isEmpty();
  }

  @Test
  void aConsumerIsIgnoredWhollyByItsGroupOrClientIdOrPrincipal() {
    members = List.of(new GroupMember("mirror", "mm-1", "10.0.0.1", Set.of("t")));
    reports.put(0, report(read("mm-1", 0)));
    assertThat(check().orElseThrow().evidence()).contains("Group \"mirror\"", "Client \"mm-1\"");

    for (InUseIgnore rule :
        List.of(
            new InUseIgnore(List.of("mirr*"), null, null),
            new InUseIgnore(null, List.of("mm-*"), null),
            new InUseIgnore(null, null, List.of("User:ann")),
            new InUseIgnore(null, null, List.of("ann")))) {
      ignore = rule;
      assertThat(check()).as("%s", rule).isEmpty();
    }
  }

  @Test
  void ignoringAGroupDoesNotHideAProducerWithTheSameClientId() {
    ignore = new InUseIgnore(List.of("mirror"), null, null);
    members = List.of(new GroupMember("mirror", "rdkafka", "10.0.0.1", Set.of("t")));

    reports.put(0, report(new ClientUse("t", "rdkafka", "User:ann", "10.0.0.1", NOW, ago(299))));
    assertThat(check()).isPresent();
    reports.put(0, report(new ClientUse("t", "rdkafka", "User:ann", "10.0.0.1", NOW, ago(300))));
    assertThat(check()).isEmpty();
  }

  @Test
  void clientsThatCouldNotBeNamedAreNeverIgnored() {
    ignore = new InUseIgnore(List.of("*"), List.of("*"), List.of("*"));
    reports.put(0, report(new ClientUse("t", "", "", "", ago(10), null)));

    assertThat(check()).isPresent();
  }

  @Test
  void theTimeThatABrokerWasDownIsNotIdleTime() {
    reports.put(
        0,
        new UseReport(
            NOW, LONG_AGO, ago(3600), ago(10), null, true, List.of(read("app", 3601)), List.of()));
    assertThat(check().orElseThrow().until()).isEqualTo(NOW.plusSeconds(290));

    reports.put(
        0,
        new UseReport(
            NOW, LONG_AGO, ago(3600), ago(10), null, true, List.of(read("app", 7200)), List.of()));
    assertThat(check()).isEmpty();
  }

  @Test
  void aCrashLeavesDoubtForOneWindow() {
    reports.put(
        1, new UseReport(NOW, LONG_AGO, ago(60), ago(10), ago(10), true, List.of(), List.of()));

    assertThat(check().orElseThrow().evidence()).contains("Broker 1 lost part of its record");
  }

  @Test
  void aSilentBrokerHoldsTheDeletionUnlessItHasBeenDownForTheWindow() {
    reports.remove(1);
    assertThat(check().orElseThrow().evidence()).contains("broker 1 does not answer");
    down = Map.of(1, ago(299));
    assertThat(check().orElseThrow().evidence()).contains("Broker 1 is down");
    down = Map.of(1, ago(300));
    assertThat(check()).isEmpty();
  }

  @Test
  void aLeaderIsNotTakenForDown() {
    reports.remove(1);
    down = Map.of(1, LONG_AGO);
    leader = 1;

    assertThat(check().orElseThrow().evidence()).contains("broker 1 does not answer");
  }

  @Test
  void unreadGroupsAndOfflinePartitionsAreDoubt() {
    groupsComplete = false;
    leader = null;

    assertThat(check().orElseThrow().evidence()).contains("Not every group", "offline");
  }

  @Test
  void withTheGuardOnlyARebalancingGroupThatHasOffsetsOnTheTopicIsDoubt() {
    rebalancing = Set.of("billing");
    assertThat(check()).isEmpty();

    positions = Map.of("billing", Map.of("t", 1L));
    assertThat(check().orElseThrow().evidence()).contains("\"billing\" is rebalancing");
  }

  private Optional<TopicInUse> check() {
    List<Integer> replicas = List.of(0, 1);
    TopicState topic =
        new TopicState(
            "t",
            "id",
            List.of(new Partition(0, leader, replicas, replicas, null, List.of(), List.of())));
    var groups =
        new ObservedGroups(members, positions, rebalancing, Set.of(), true, groupsComplete);
    var facts =
        new TopicUsageCheck.Observations(groups, new ClusterUse(reports), down, Map.of(), Set.of());
    return new TopicUsageCheck(ignore, facts, address -> Optional.of("shop/web"), NOW)
        .check(topic, WINDOW);
  }

  private static UseReport report(ClientUse... clients) {
    return new UseReport(NOW, LONG_AGO, null, LONG_AGO, null, true, List.of(clients), List.of());
  }

  private static ClientUse read(String clientId, int secondsAgo) {
    return new ClientUse("t", clientId, "User:ann", "10.0.0.1", ago(secondsAgo), null);
  }

  private static Instant ago(int seconds) {
    return NOW.minusSeconds(seconds);
  }
}
