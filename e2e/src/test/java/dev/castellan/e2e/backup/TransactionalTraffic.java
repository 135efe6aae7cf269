package dev.castellan.e2e.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.e2e.harness.StoredRecord;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * A producer that commits three transactions in four and aborts the other, and a group that reads
 * them and commits. Both remember what they did and when. The first failure stops either.
 */
final class TransactionalTraffic implements AutoCloseable {
  static final int PARTITIONS = 3;

  private static final int MAX_TRANSACTIONS = 10_000;

  /** The group commits only after so many records, so that a position off by a few shows. */
  private static final int COMMIT_EVERY = 7;

  /** It commits half of what it has read, so that a group put at a partition's end shows. */
  private static final int READ_PER_COMMITTED = 2;

  private record Transaction(List<ProducerRecord<byte[], byte[]>> records, Instant committedAt) {}

  /** The group had read this many of the partition's records. */
  private record Commit(int partition, int records, Instant at) {}

  private final String topic;
  private final String group;
  private final KafkaProducer<byte[], byte[]> producer;
  private final KafkaConsumer<String, String> consumer;
  private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(2);
  private final Random random = new Random(1);
  private final Map<Integer, List<Long>> offsetsRead = new HashMap<>();

  /** Each is added before its commit is sent, with no time, since it may succeed unanswered. */
  private final List<Transaction> transactions = new CopyOnWriteArrayList<>();

  private final List<Commit> commits = new CopyOnWriteArrayList<>();
  private int begun;

  /** Starts on an empty topic. */
  TransactionalTraffic(TestCluster cluster, String topic, String group) {
    this.topic = topic;
    this.group = group;
    producer = Producers.of(cluster, Map.of("transactional.id", topic));
    producer.initTransactions();
    consumer =
        cluster.consumer(
            Map.of(
                "group.id",
                group,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "enable.auto.commit",
                false));
    consumer.subscribe(List.of(topic));
    threads.scheduleWithFixedDelay(this::write, 0, 100, TimeUnit.MILLISECONDS);
    threads.scheduleWithFixedDelay(this::read, 0, 100, TimeUnit.MILLISECONDS);
    awaitProgress();
  }

  private void write() {
    if (begun++ >= MAX_TRANSACTIONS) {
      return;
    }
    producer.beginTransaction();
    List<ProducerRecord<byte[], byte[]>> records =
        IntStream.range(0, 2 + random.nextInt(8)).mapToObj(this::record).toList();
    records.forEach(producer::send);
    producer.flush();
    if (begun % 4 == 0) {
      producer.abortTransaction();
      return;
    }
    transactions.add(new Transaction(records, Instant.MAX));
    producer.commitTransaction();
    transactions.set(transactions.size() - 1, new Transaction(records, Instant.now()));
  }

  private ProducerRecord<byte[], byte[]> record(int nth) {
    byte[] value = new byte[random.nextInt(600)];
    random.nextBytes(value);
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(
            topic,
            random.nextInt(PARTITIONS),
            System.currentTimeMillis(),
            (begun + "." + nth).getBytes(UTF_8),
            value);
    record.headers().add("trace", Integer.toString(random.nextInt()).getBytes(UTF_8));
    return record;
  }

  private void read() {
    for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(200))) {
      List<Long> offsets =
          offsetsRead.computeIfAbsent(record.partition(), none -> new ArrayList<>());
      offsets.add(record.offset());
      if (offsets.size() % (COMMIT_EVERY * READ_PER_COMMITTED) == 0) {
        int records = offsets.size() / READ_PER_COMMITTED;
        commits.add(new Commit(record.partition(), records, Instant.MAX));
        consumer.commitSync(
            Map.of(
                new TopicPartition(topic, record.partition()),
                new OffsetAndMetadata(offsets.get(records - 1) + 1)));
        commits.add(new Commit(record.partition(), records, Instant.now()));
      }
    }
  }

  /** Waits until the group has committed again on every partition. */
  void awaitProgress() {
    int before = commits.size();
    Wait.until("traffic on " + topic)
        .until(
            () -> commits.stream().skip(before).map(Commit::partition).distinct().count(),
            partitions -> partitions == PARTITIONS);
  }

  /**
   * Asserts that each partition of the topic starts with the committed records, once each and in
   * order, holds nothing else, and lacks none that was committed before this time.
   */
  void assertRecordsRestored(TestCluster cluster, String restored, Instant until) {
    Map<Integer, List<StoredRecord>> found = StoredRecord.readAll(cluster, restored);
    assertThat(found).hasSize(PARTITIONS);
    found.forEach(
        (partition, records) -> {
          List<StoredRecord> written = written(partition, Instant.MAX);
          assertThat(written(partition, until)).isNotEmpty();
          assertThat(records.size())
              .as("records in partition %d", partition)
              .isBetween(written(partition, until).size(), written.size());
          assertThat(records).isEqualTo(written.subList(0, records.size()));
        });
  }

  /**
   * Asserts that the group goes on from a position that it had committed, and from no earlier one
   * than it had at this time.
   */
  void assertGroupRestored(TestCluster cluster, String restored, Instant until) {
    Map<Integer, List<StoredRecord>> unread = StoredRecord.readAs(group, cluster, restored);
    StoredRecord.readAll(cluster, restored)
        .forEach(
            (partition, records) -> {
              int position = records.size() - unread.get(partition).size();
              List<Commit> own =
                  commits.stream().filter(each -> each.partition() == partition).toList();
              // A position beyond what was backed up leaves nothing to read.
              assertThat(
                      own.stream().map(each -> Math.min(each.records(), records.size())).distinct())
                  .as("positions in partition %d", partition)
                  .contains(position);
              assertThat(own)
                  .filteredOn(each -> each.at().isBefore(until))
                  .isNotEmpty()
                  .allMatch(each -> each.records() <= position, "at most " + position);
            });
  }

  private List<StoredRecord> written(int partition, Instant until) {
    List<StoredRecord> written = new ArrayList<>();
    transactions.stream()
        .filter(transaction -> !transaction.committedAt().isAfter(until))
        .flatMap(transaction -> transaction.records().stream())
        .filter(record -> record.partition() == partition)
        .forEach(
            each ->
                written.add(
                    StoredRecord.of(each.timestamp(), each.key(), each.value(), each.headers())));
    return written;
  }

  /** Stops both clients in order. What they did can still be checked. */
  @Override
  public void close() {
    threads.shutdown();
    Wait.until("the clients to stop").until(threads::isTerminated);
    producer.close(Duration.ZERO);
    consumer.close(CloseOptions.timeout(Duration.ofSeconds(1)));
  }

  /** Interrupts clients whose cluster is gone. */
  void interrupt() {
    threads.shutdownNow();
  }
}
