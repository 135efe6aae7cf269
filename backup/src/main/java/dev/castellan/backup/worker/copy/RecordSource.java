package dev.castellan.backup.worker.copy;

import dev.castellan.backup.pod.Threads;
import dev.castellan.backup.worker.copy.ValueDeserializer.Value;
import dev.castellan.core.backup.WorkerSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A consumer that reads only committed records, and never moves or creates anything by itself. */
final class RecordSource implements AutoCloseable {
  /** The consumer fetches from all brokers at once. */
  private static final int ALL_FETCHES_BYTES = 32 << 20;

  private static final int MAX_FETCH_BYTES = 8 << 20;
  private static final int MIN_FETCH_BYTES = 1 << 20;

  private final ValueDeserializer values = new ValueDeserializer();
  private final KafkaConsumer<byte[], Value> consumer;

  /**
   * @param inGroup whether it shares the partitions with the other workers
   */
  RecordSource(WorkerContext context, boolean inGroup) {
    int brokers =
        Math.max(1, Threads.await(context.kafka().admin().describeCluster().nodes()).size());
    int fetchBytes =
        Math.max(MIN_FETCH_BYTES, Math.min(MAX_FETCH_BYTES, ALL_FETCHES_BYTES / brokers));
    WorkerSettings settings = context.settings();
    Map<String, Object> config = new HashMap<>(context.connection());
    config.put(ConsumerConfig.CLIENT_ID_CONFIG, "castellan-backup-" + context.pod());
    config.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
    config.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    config.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    config.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, fetchBytes);
    config.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, fetchBytes / 2);
    config.put(ConsumerConfig.FETCH_MIN_BYTES_CONFIG, 16 << 10);
    config.put(
        ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
        (int) Math.min(500, settings.listingInterval().toMillis()));
    config.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 4_000);
    config.put(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
    // This is how soon added partitions are found.
    config.put(
        ConsumerConfig.METADATA_MAX_AGE_CONFIG,
        Math.min(10_000, settings.checkpointInterval().toMillis()));
    config.put(ConsumerConfig.METRIC_REPORTER_CLASSES_CONFIG, "");
    config.put(ConsumerConfig.ENABLE_METRICS_PUSH_CONFIG, false);
    if (inGroup) {
      config.put(ConsumerConfig.GROUP_ID_CONFIG, settings.group());
      config.put(ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic");
      config.put(
          ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG, StableAssignor.class.getName());
      // This is how long the partitions of a killed worker wait.
      config.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 10_000);
      config.put(
          ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG,
          (int) Math.min(1_000, settings.listingInterval().toMillis()));
    }
    consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), values);
  }

  KafkaConsumer<byte[], Value> consumer() {
    return consumer;
  }

  ConsumerRecords<byte[], Value> poll(Duration timeout) {
    values.startPoll();
    return consumer.poll(timeout);
  }

  void seek(TopicPartition partition, CopyPosition position) {
    consumer.seek(partition, new OffsetAndMetadata(position.offset(), position.leaderEpoch(), ""));
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ofSeconds(3)));
  }
}
