package dev.castellan.core.traffic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.traffic.TrafficReport.Replica;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class RatesTest {
  private static final TopicPartition ORDERS = new TopicPartition("order.paid", 3);

  @Test
  void bothWindowsAreRightFromTheFirstSample() {
    RateAverage average = new RateAverage();
    assertThat(average.perSecond(RateWindow.CURRENT)).isZero();

    average.add(2_500, 2_500);

    assertThat(average.perSecond(RateWindow.CURRENT)).isEqualTo(1_000);
    assertThat(average.perSecond(RateWindow.SUSTAINED)).isEqualTo(1_000);
  }

  @Test
  void theCurrentRateFollowsWithinTwentySecondsAndTheSustainedOneFades() {
    RateAverage average = new RateAverage();
    IntStream.range(0, 2_000).forEach(i -> average.add(2_000, 2_000));

    IntStream.range(0, 5).forEach(i -> average.add(0, 2_000));
    assertThat(average.perSecond(RateWindow.CURRENT)).isEqualTo(500);
    IntStream.range(0, 5).forEach(i -> average.add(0, 2_000));
    assertThat(average.perSecond(RateWindow.CURRENT)).isZero();
    IntStream.range(0, 140).forEach(i -> average.add(0, 2_000));
    assertThat(average.perSecond(RateWindow.SUSTAINED)).isEqualTo(Math.round(1_000 / Math.E));
  }

  @Test
  void writesCountOnceAndReadsAddUpOverTheReplicas() {
    List<TrafficReport> reports =
        Stream.of(
                new Replica(ORDERS, new ByteRates(900, 10), 2),
                new Replica(ORDERS, new ByteRates(100, 200), 600),
                new Replica(ORDERS, new ByteRates(101, 0), 30))
            .map(replica -> TrafficReport.parse(new TrafficReport(List.of(replica)).format()))
            .toList();

    ClusterTraffic traffic = ClusterTraffic.of(reports, List.of());

    assertThat(traffic.rates(ORDERS)).isEqualTo(new ByteRates(100, 210));
    assertThat(traffic.rates(new TopicPartition("order.paid", 0))).isEqualTo(ByteRates.IDLE);
  }
}
