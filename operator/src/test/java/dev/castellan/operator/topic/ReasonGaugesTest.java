package dev.castellan.operator.topic;

import static dev.castellan.operator.topic.TopicRig.eventually;

import org.junit.jupiter.api.Test;

class ReasonGaugesTest {
  @Test
  void theSeriesOfAMistypedClusterGoesWithItsTopics() throws Exception {
    try (TopicRig rig = new TopicRig(null)) {
      var series = rig.kube().meters().find("castellan.topics").tag("cluster", "mian");
      TopicResource topic = rig.topic("orders").apply("cluster: {name: mian}");
      eventually().until(() -> series.gauges().size() == 1);

      topic.delete().awaitGone();

      eventually().until(() -> series.gauges().isEmpty());
    }
  }
}
