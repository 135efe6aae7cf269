package dev.castellan.core.placement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.report.RebalanceReport;
import dev.castellan.core.report.RebalanceReport.Shift;
import dev.castellan.core.traffic.ByteRates;
import dev.castellan.core.traffic.ClusterTraffic;
import dev.castellan.crds.ClusterRef;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class RebalanceReportTest {
  private static final long MIB = 1L << 20;
  private static final ReplicaLayout ALL_ON_ONE =
      new ReplicaLayout(
          Layouts.brokers(3, 1),
          IntStream.range(0, 3)
              .mapToObj(i -> Layouts.partition("t", i, 0).withTraffic(MIB))
              .toList());

  @Test
  void givesTheLoadsTheBytesAndTheTimeThatTheOneSenderNeeds() {
    RebalanceReport report = report(OptionalLong.of(MIB), true);

    assertThat(report.brokers())
        .containsExactly(
            new Shift(0, 3, 1, 3, 1, 30 * MIB, 10 * MIB, null, 3 * MIB, MIB),
            new Shift(1, 0, 1, 0, 1, 0, 10 * MIB, null, 0L, MIB),
            new Shift(2, 0, 1, 0, 1, 0, 10 * MIB, null, 0L, MIB));
    assertThat(report.bytes()).isEqualTo(20 * MIB);
    assertThat(report.seconds()).isEqualTo(20);
    assertThat(report.gaps()).isEmpty();
  }

  @Test
  void givesNoFigureThatIsNotKnown() {
    RebalanceReport report = report(OptionalLong.empty(), false);

    assertThat(report.seconds()).isNull();
    assertThat(report.brokers()).extracting(Shift::traffic).containsOnlyNulls();
    assertThat(report.gaps()).singleElement().asString().startsWith("the traffic");
  }

  @Test
  void aBulkLoadThatHasEndedIsNoTraffic() {
    TopicPartition steady = new TopicPartition("steady", 0);
    TopicPartition loaded = new TopicPartition("loaded", 0);
    var mean = Map.of(steady, new ByteRates(100, 200), loaded, new ByteRates(9_000, 0));
    var now = Map.of(steady, new ByteRates(50, 100));

    assertThat(
            LeaderTraffic.of(
                new ClusterTraffic(mean, Map.of(), List.of()),
                new ClusterTraffic(now, Map.of(), List.of())))
        .isEqualTo(Map.of(steady, 300L, loaded, 0L));
  }

  @Test
  void justAfterARebalanceAMovedPartitionKeepsItsRateAndNewTrafficShows() {
    TopicPartition stayed = new TopicPartition("old", 0);
    TopicPartition moved = new TopicPartition("old", 1);
    TopicPartition woken = new TopicPartition("woken", 0);

    assertThat(
            LeaderTraffic.afterMoves(
                Map.of(stayed, 100L, moved, 100L, woken, 1L), Map.of(stayed, 80L, woken, 500L)))
        .isEqualTo(Map.of(stayed, 100L, moved, 100L, woken, 500L));
  }

  private static RebalanceReport report(OptionalLong throttle, boolean trafficKnown) {
    PlacementPlan plan = PlacementPlanner.plan(ALL_ON_ONE, PlacementRequest.rebalance(Set.of()));
    return RebalanceReport.of(
        new ClusterRef("main", "kafka"), ALL_ON_ONE, plan, throttle, trafficKnown);
  }
}
