package dev.castellan.backup.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.backup.archive.ArchivedRecord;
import dev.castellan.backup.archive.Archives;
import dev.castellan.backup.archive.ClusterArchive;
import dev.castellan.backup.pod.Threads;
import dev.castellan.backup.store.ObjectStore;
import dev.castellan.backup.testing.Minio;
import dev.castellan.backup.testing.StoreProxy;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.OffsetRange;
import dev.castellan.core.backup.WorkerApi;
import dev.castellan.core.backup.WorkerApi.State;
import dev.castellan.core.backup.WorkerSettings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** One test's workers, topics and destination, on a Kafka and an S3 server that tests share. */
final class WorkerFixture implements AutoCloseable {

  final ObjectStore store = Minio.shared().newStore();
  final StoreProxy proxy = new StoreProxy(Minio.shared().port());
  final ObjectStore proxied = Minio.store(store.location().destination(), proxy.port());
  final ClusterArchive archive;
  final Producer<byte[], byte[]> producer;
  Duration retention = Duration.ofDays(30);
  Duration maxLag = Duration.ofMillis(900);
  long bufferBytes = 32 << 20;
  boolean managed = true;

  private final EmbeddedKafka kafka;
  private final String name = Uuid.randomUuid().toString();
  private final Map<Integer, Worker> workers = new HashMap<>();
  private final Set<String> topics = new HashSet<>();

  WorkerFixture(EmbeddedKafka kafka) throws IOException {
    this.kafka = kafka;
    archive = new Archives(store).cluster(kafka.clusterId());
    producer = producer(Map.of());
  }

  static ConditionFactory await() {
    return Awaitility.await()
        .atMost(Duration.ofSeconds(90))
        .pollInterval(Duration.ofMillis(40))
        .dontCatchUncaughtExceptions()
        .pollInSameThread();
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  WorkerSettings settings() {
    return new WorkerSettings("kafka", name, managed, retention, maxLag, List.of("excluded.*"));
  }

  Worker start(int number) {
    return start(number, proxied);
  }

  Worker start(int number, ObjectStore to) {
    Map<String, String> connection =
        managed ? connection() : Map.of("bootstrap.servers", kafka.bootstrapServers());
    workers.put(
        number,
        new Worker(
                settings(),
                "backup-" + number,
                connection,
                CompletableFuture.completedFuture(to),
                bufferBytes)
            .start());
    return workers.get(number);
  }

  void stop(int number) {
    workers.remove(number).close();
  }

  State state() {
    return workers.get(0).state(new WorkerApi.StateRequest(null));
  }

  /** Waits until worker 0 says that everything written so far is in the store. */
  void awaitBackup() {
    Instant now = Instant.now();
    await()
        .untilAsserted(() -> assertThat(state().recoverableUntil()).as("%s", state()).isAfter(now));
  }

  /** Returns the topic's id. */
  String create(String topic, int partitions, Map<String, String> settings) {
    NewTopic wanted = new NewTopic(topic, partitions, (short) 1).configs(settings);
    Uuid id = Threads.await(kafka.admin().createTopics(List.of(wanted)).topicId(topic));
    topics.add(topic);
    await()
        .ignoreExceptions()
        .until(
            () ->
                id.equals(
                    kafka
                        .admin()
                        .describeTopics(List.of(topic))
                        .allTopicNames()
                        .get()
                        .get(topic)
                        .topicId()));
    // A producer whose first batch is refused by a leader that is not ready can lose its sequence.
    IntStream.range(0, partitions).forEach(partition -> end(topic, partition));
    return id.toString();
  }

  void delete(String topic) {
    Threads.await(kafka.admin().deleteTopics(List.of(topic)).all());
    topics.remove(topic);
  }

  void trim(String topic, long before) {
    Threads.await(
        kafka
            .admin()
            .deleteRecords(
                Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(before)))
            .all());
  }

  long end(String topic, int number) {
    TopicPartition partition = new TopicPartition(topic, number);
    ListOffsetsResult result = kafka.admin().listOffsets(Map.of(partition, OffsetSpec.latest()));
    return Threads.await(result.partitionResult(partition)).offset();
  }

  /** Writes to partition 0. */
  void write(String topic, String... values) {
    Stream.of(values)
        .map(value -> producer.send(new ProducerRecord<>(topic, 0, bytes("key"), bytes(value))))
        .toList()
        .forEach(Threads::await);
  }

  Producer<byte[], byte[]> producer(Map<String, Object> settings) {
    Map<String, Object> all = new HashMap<>(connection());
    all.put("retry.backoff.ms", 10);
    all.putAll(settings);
    return new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer());
  }

  ArchivedTopic topic(String id) {
    return archive.latest().orElseThrow().topics().get(id);
  }

  /** Everything that a restore would get, in order of partition. */
  List<ArchivedRecord> records(String id) {
    ArchivedTopic topic = topic(id);
    List<OffsetRange> wanted = new ArrayList<>();
    topic
        .partitions()
        .forEach(p -> wanted.add(new OffsetRange(wanted.size(), p.start(), p.archived())));
    List<ArchivedRecord> records = new ArrayList<>();
    archive.topic(id).read(archive.topic(id).plan(topic, wanted), records::add);
    records.sort(Comparator.comparingInt(ArchivedRecord::partition));
    return records;
  }

  List<String> values(String id) {
    return records(id).stream().map(record -> UTF_8.decode(record.value()).toString()).toList();
  }

  /** What a consumer of committed records gets from Kafka, in order of partition. */
  List<ArchivedRecord> inKafka(String topic) {
    Map<String, Object> config = new HashMap<>(connection());
    config.putAll(
        Map.of(
            "isolation.level",
            "read_committed",
            "auto.offset.reset",
            "earliest",
            "fetch.max.wait.ms",
            10));
    List<ArchivedRecord> records = new ArrayList<>();
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(
          consumer.partitionsFor(topic).stream()
              .map(p -> new TopicPartition(topic, p.partition()))
              .toList());
      Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
      await()
          .until(
              () -> {
                consumer
                    .poll(Duration.ofMillis(100))
                    .forEach(
                        r ->
                            records.add(
                                new ArchivedRecord(
                                    r.partition(),
                                    r.offset(),
                                    r.timestamp(),
                                    wrap(r.key()),
                                    wrap(r.value()),
                                    List.of(r.headers().toArray()))));
                return ends.keySet().stream().allMatch(p -> consumer.position(p) >= ends.get(p));
              });
    }
    records.sort(Comparator.comparingInt(ArchivedRecord::partition));
    return records;
  }

  String key(String id, String object) {
    return "v1/" + kafka.clusterId() + "/topics/" + id + "/" + object;
  }

  @Override
  public void close() throws IOException {
    proxy.set(StoreProxy.Mode.WORKING);
    workers.values().forEach(Worker::close);
    producer.close(Duration.ZERO);
    Threads.await(kafka.admin().deleteTopics(topics).all());
    await().until(() -> Collections.disjoint(kafka.admin().listTopics().names().get(), topics));
    proxy.close();
    proxied.close();
    store.close();
  }

  private Map<String, String> connection() {
    return Map.of("bootstrap.servers", kafka.internalBootstrapServers());
  }

  private static ByteBuffer wrap(byte[] bytes) {
    return bytes == null ? null : ByteBuffer.wrap(bytes);
  }
}
