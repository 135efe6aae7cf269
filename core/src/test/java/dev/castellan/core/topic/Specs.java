package dev.castellan.core.topic;

import dev.castellan.core.model.Broker;
import dev.castellan.core.model.Partition;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.crds.topic.KafkaTopic;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Resources and observations for the planner's tests: three brokers with the usual defaults. */
final class Specs {
  static final List<Broker> BROKERS =
      IntStream.range(0, 3).mapToObj(id -> new Broker(id, "host", null, true)).toList();
  static final BrokerDefaults DEFAULTS =
      new BrokerDefaults(
          1,
          3,
          Map.of(
              "min.insync.replicas", "2",
              "retention.ms", "604800000",
              "retention.bytes", "-1",
              "cleanup.policy", "delete"));
  private static final KubernetesSerialization YAML = new KubernetesSerialization();

  private Specs() {}

  static DesiredTopic desired(String spec) {
    return TopicValidation.check(
        YAML.unmarshal(
            "metadata: {name: orders, namespace: kafka}\nspec: {" + spec + "}", KafkaTopic.class));
  }

  static TopicState topic(List<List<Integer>> replicas) {
    return new TopicState(
        "orders",
        "id",
        IntStream.range(0, replicas.size())
            .mapToObj(
                i ->
                    new Partition(
                        i,
                        replicas.get(i).get(0),
                        replicas.get(i),
                        replicas.get(i),
                        null,
                        List.of(),
                        List.of()))
            .toList());
  }

  static TopicConfig config(Map<String, String> overrides) {
    return TopicConfig.NONE.with(overrides, Set.of(), DEFAULTS.settings());
  }

  static TopicPlanningInput observed(TopicState topic, TopicConfig config) {
    return new TopicPlanningInput(topic, config, null, null, BROKERS, DEFAULTS, Tenancy.HOME, 0);
  }
}
