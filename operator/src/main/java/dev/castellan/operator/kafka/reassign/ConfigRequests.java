package dev.castellan.operator.kafka.reassign;

import dev.castellan.operator.kafka.Batches;
import dev.castellan.operator.kafka.connect.Answers;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.AlterConfigsResult;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Reads and alters the settings of topics, and those that apply to all brokers. */
final class ConfigRequests {
  private static final ConfigResource ALL_BROKERS =
      new ConfigResource(ConfigResource.Type.BROKER, "");
  private static final int TOPICS_PER_REQUEST = 250;

  private ConfigRequests() {}

  /** Skips the topics that are gone, and returns those that Kafka refuses to describe. */
  static Map<String, KafkaException> ofTopics(
      Admin admin, Set<String> names, BiConsumer<String, Config> each) {
    Map<String, KafkaException> refused = new HashMap<>();
    List<ConfigResource> all = names.stream().map(ConfigRequests::topic).toList();
    for (List<ConfigResource> batch : Batches.of(all, TOPICS_PER_REQUEST)) {
      for (var answer : admin.describeConfigs(batch, describeOptions()).values().entrySet()) {
        try {
          each.accept(answer.getKey().name(), Answers.await(answer.getValue()));
        } catch (UnknownTopicOrPartitionException gone) {
          continue;
        } catch (KafkaException failure) {
          if (!RefusedReassignments.isFinal(failure)) {
            throw failure;
          }
          refused.put(answer.getKey().name(), failure);
        }
      }
    }
    return refused;
  }

  static Config ofAllBrokers(Admin admin) {
    return Objects.requireNonNull(
        Answers.await(admin.describeConfigs(List.of(ALL_BROKERS), describeOptions()).all())
            .get(ALL_BROKERS));
  }

  static void alterAllBrokers(Admin admin, List<AlterConfigOp> changes) {
    Answers.await(alter(admin, Map.of(ALL_BROKERS, changes)).all());
  }

  static AlterConfigsResult alter(
      Admin admin, Map<ConfigResource, Collection<AlterConfigOp>> changes) {
    return admin.incrementalAlterConfigs(
        changes, new AlterConfigsOptions().timeoutMs(LayoutReader.TIMEOUT_MS));
  }

  /** A null value removes the setting. */
  static AlterConfigOp change(String key, @Nullable String value) {
    return new AlterConfigOp(
        new ConfigEntry(key, value),
        value == null ? AlterConfigOp.OpType.DELETE : AlterConfigOp.OpType.SET);
  }

  static ConfigResource topic(String name) {
    return new ConfigResource(ConfigResource.Type.TOPIC, name);
  }

  private static DescribeConfigsOptions describeOptions() {
    return new DescribeConfigsOptions().timeoutMs(LayoutReader.TIMEOUT_MS);
  }
}
