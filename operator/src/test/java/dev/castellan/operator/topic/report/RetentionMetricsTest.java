package dev.castellan.operator.topic.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.lag.PartitionLag;
import dev.castellan.operator.kafka.lag.LagReading;
import dev.castellan.operator.topic.report.RetentionMetrics.Series;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RetentionMetricsTest {
  @Test
  void pastTheCapTheSmallestAreSummed() {
    Map<String, List<PartitionLag>> byGroup = new HashMap<>();
    for (int lost = 0; lost <= 503; lost++) {
      byGroup.put("g" + lost, List.of(new PartitionLag("t", 0, 0, 600, 600, null, lost, null)));
    }

    assertThat(RetentionMetrics.of(new LagReading(byGroup, 0, 0, 0, 0, Map.of())).series())
        .hasSize(501)
        .startsWith(new Series("g503", "t", 0, 503))
        .endsWith(new Series("g4", "t", 0, 4), new Series("(other)", "(other)", 0, 1 + 2 + 3));
  }
}
