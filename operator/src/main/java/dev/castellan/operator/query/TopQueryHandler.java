package dev.castellan.operator.query;

import dev.castellan.core.model.TopicState;
import dev.castellan.core.report.TopReport;
import dev.castellan.core.report.TopReport.PartitionLoad;
import dev.castellan.core.report.TopReport.TopicLoad;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.client.KafkaFutures;
import dev.castellan.operator.kafka.guard.GuardClient;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.TopicListing;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The traffic and size of topics. Internal, ignored and closed ones fill disks too, so they count.
 */
final class TopQueryHandler {
  private TopQueryHandler() {}

  /**
   * @param topic null for all that the namespace may see
   */
  static TopReport top(QueryContext context, KafkaConnections kafka, @Nullable String topic) {
    var reader = new PartitionLoadReader(context, new GuardClient(kafka));
    return topic == null ? topics(context, reader) : partitions(context, reader, topic);
  }

  private static TopReport topics(QueryContext context, PartitionLoadReader reader) {
    var listings = new KafkaAdmin(context.admin()).listTopics();
    Map<String, List<PartitionLoad>> byTopic = new HashMap<>();
    PartitionLoadReader.Loads loads = reader.read();
    loads
        .partitions()
        .forEach(
            (id, load) ->
                byTopic.computeIfAbsent(id.topic(), first -> new ArrayList<>()).add(load));
    List<TopicLoad> topics =
        KafkaFutures.await(listings).stream()
            .map(TopicListing::name)
            .filter(context::sees)
            .sorted()
            .map(
                name ->
                    TopicLoad.of(name, byTopic.getOrDefault(name, List.of()), loads.seconds(name)))
            .toList();
    return new TopReport(context.reference(), topics, List.of(), context.gaps());
  }

  private static TopReport partitions(
      QueryContext context, PartitionLoadReader reader, String name) {
    TopicState topic = context.existingTopic(name);
    PartitionLoadReader.Loads loads = reader.read();
    List<PartitionLoad> partitions =
        topic.partitions().stream()
            .map(
                one ->
                    loads
                        .partitions()
                        .getOrDefault(
                            new TopicPartition(name, one.id()),
                            new PartitionLoad(one.id(), null, null, null, null))
                        .ledBy(one.leader()))
            .toList();
    return new TopReport(
        context.reference(),
        List.of(TopicLoad.of(name, partitions, loads.seconds(name))),
        partitions,
        context.gaps());
  }
}
