package dev.castellan.backup.restore;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.ApiVersions;
import org.apache.kafka.clients.BootstrapConfiguration;
import org.apache.kafka.clients.ClientResponse;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.clients.ManualMetadataUpdater;
import org.apache.kafka.clients.MetadataRecoveryStrategy;
import org.apache.kafka.clients.NetworkClient;
import org.apache.kafka.clients.NetworkClientUtils;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.errors.DisconnectException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.message.ProduceResponseData.TopicProduceResponse;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.network.Selectable;
import org.apache.kafka.common.network.Selector;
import org.apache.kafka.common.requests.ProduceRequest;
import org.apache.kafka.common.requests.ProduceResponse;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.internals.LogContext;

/**
 * Sends batches as they are, with {@code acks=all}. KafkaProducer would give each process a new
 * producer id, and so could not stop one that was killed or cut off from writing a batch twice.
 */
final class ProduceClient implements AutoCloseable {
  private static final int TIMEOUT_MILLIS = 30_000;
  private static final long IDLE_MILLIS = 300_000;
  private static final long BACKOFF_MILLIS = 50;

  /** What a batch's leader answered. */
  record Answer(ProduceBatch batch, PartitionProduceResponse response) {}

  private final Metrics metrics = new Metrics();
  private final NetworkClient client;

  ProduceClient(TargetCluster target) {
    AdminClientConfig config = new AdminClientConfig(target.settings(Map.of()));
    LogContext log = new LogContext();
    client =
        new NetworkClient(
            new Selector(
                IDLE_MILLIS,
                metrics,
                Time.SYSTEM,
                "restore",
                ClientUtils.createChannelBuilder(config, Time.SYSTEM, log),
                log),
            new ManualMetadataUpdater(),
            config.getString(AdminClientConfig.CLIENT_ID_CONFIG),
            /* maxInFlightRequestsPerConnection= */ 1,
            BACKOFF_MILLIS,
            BACKOFF_MILLIS,
            Selectable.USE_DEFAULT_BUFFER_SIZE,
            Selectable.USE_DEFAULT_BUFFER_SIZE,
            2 * TIMEOUT_MILLIS,
            TIMEOUT_MILLIS,
            TIMEOUT_MILLIS,
            Time.SYSTEM,
            /* discoverBrokerVersions= */ true,
            new ApiVersions(),
            log,
            MetadataRecoveryStrategy.NONE,
            BootstrapConfiguration.DISABLED,
            false);
  }

  /**
   * One request to each leader, all at once. Throws KafkaException unless all answer.
   *
   * @param byLeader at most one batch for each partition
   */
  List<Answer> send(Map<Node, List<ProduceBatch>> byLeader) {
    byLeader.keySet().forEach(this::connect);
    List<ClientResponse> responses = new ArrayList<>();
    List<Answer> answers = new ArrayList<>();
    byLeader.forEach(
        (leader, batches) -> {
          long now = Time.SYSTEM.milliseconds();
          client.send(
              client.newClientRequest(
                  leader.idString(),
                  request(batches),
                  now,
                  true,
                  2 * TIMEOUT_MILLIS,
                  response -> {
                    responses.add(response);
                    if (response.responseBody() instanceof ProduceResponse produced) {
                      match(batches, produced, answers);
                    }
                  }),
              now);
        });
    while (responses.size() < byLeader.size()) {
      if (Thread.currentThread().isInterrupted()) {
        throw new InterruptException("The process is stopping.");
      }
      client.poll(TIMEOUT_MILLIS, Time.SYSTEM.milliseconds());
    }
    for (ClientResponse response : responses) {
      if (!response.hasResponse()) {
        KafkaException mismatch = response.versionMismatch();
        throw mismatch != null
            ? mismatch
            : new DisconnectException("Broker " + response.destination() + " did not answer.");
      }
    }
    return answers;
  }

  @Override
  public void close() {
    client.close();
    metrics.close();
  }

  private void connect(Node leader) {
    try {
      // A quota makes the client wait, too.
      if (!NetworkClientUtils.awaitReady(client, leader, Time.SYSTEM, TIMEOUT_MILLIS)) {
        throw new DisconnectException("Broker " + leader.id() + " takes no request.");
      }
    } catch (IOException failure) {
      throw new DisconnectException("Broker " + leader.id() + " cannot be reached.");
    }
  }

  private static ProduceRequest.Builder request(List<ProduceBatch> batches) {
    ProduceRequestData data =
        new ProduceRequestData().setAcks((short) -1).setTimeoutMs(TIMEOUT_MILLIS);
    for (ProduceBatch batch : batches) {
      TopicProduceData topic =
          data.topicData().find(batch.partition().topic(), batch.partition().topicId());
      if (topic == null) {
        topic =
            new TopicProduceData()
                .setName(batch.partition().topic())
                .setTopicId(batch.partition().topicId());
        data.topicData().add(topic);
      }
      topic
          .partitionData()
          .add(
              new PartitionProduceData()
                  .setIndex(batch.partition().partition())
                  .setRecords(batch.records()));
    }
    return ProduceRequest.builder(data);
  }

  /** An answer has the topic's name before Kafka 4.1, and its id since. */
  private static void match(
      List<ProduceBatch> batches, ProduceResponse response, List<Answer> answers) {
    Map<List<Object>, PartitionProduceResponse> byPartition = new HashMap<>();
    for (TopicProduceResponse topic : response.data().responses()) {
      Object name = topic.name().isEmpty() ? topic.topicId() : topic.name();
      topic.partitionResponses().forEach(one -> byPartition.put(List.of(name, one.index()), one));
    }
    for (ProduceBatch batch : batches) {
      int index = batch.partition().partition();
      PartitionProduceResponse answer =
          byPartition.getOrDefault(
              List.of(batch.partition().topicId(), index),
              byPartition.get(List.of(batch.partition().topic(), index)));
      if (answer != null) {
        answers.add(new Answer(batch, answer));
      }
    }
  }
}
