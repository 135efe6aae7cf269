package dev.castellan.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * A producer that writes sequence numbers with acks=all, twenty a second for an hour at most, and a
 * consumer that checks each one.
 */
public final class Traffic implements AutoCloseable {
  private static final long MAX_RECORDS = 72_000;

  private final TestCluster cluster;
  private final String topic;
  private final Map<String, ?> settings;
  private final KafkaProducer<String, String> producer;
  private final KafkaConsumer<String, String> consumer;
  private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(2);
  private final AtomicLong next = new AtomicLong();
  private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();
  private final Set<String> consumed = ConcurrentHashMap.newKeySet();
  private final Map<Integer, Long> lastByPartition = new HashMap<>();
  private final List<String> disorders = new CopyOnWriteArrayList<>();
  private final List<Exception> errors = new CopyOnWriteArrayList<>();
  private final Future<?> writing;

  public Traffic(TestCluster cluster, String topic) {
    this(cluster, topic, Map.of());
  }

  /** Starts on an empty topic, and returns once records flow. The settings go to both clients. */
  public Traffic(TestCluster cluster, String topic, Map<String, ?> settings) {
    this.cluster = cluster;
    this.topic = topic;
    this.settings = settings;
    Map<String, Object> common =
        new HashMap<>(Map.of("request.timeout.ms", 8000, "client.id", "traffic"));
    common.putAll(settings);
    consumer = cluster.consumer(common);
    common.putAll(Map.of("acks", "all", "delivery.timeout.ms", 240_000));
    producer = cluster.producer(common);
    consumer.assign(TestCluster.awaitPartitions(consumer, topic));
    consumer.seekToBeginning(consumer.assignment());
    writing = threads.scheduleWithFixedDelay(noting(this::write), 0, 250, TimeUnit.MILLISECONDS);
    threads.scheduleWithFixedDelay(
        noting(() -> consumer.poll(Duration.ofMillis(200)).forEach(this::check)),
        0,
        50,
        TimeUnit.MILLISECONDS);
    awaitProgress();
  }

  private Runnable noting(Runnable step) {
    return () -> {
      try {
        step.run();
      } catch (RuntimeException failure) {
        errors.add(failure);
      }
    };
  }

  private void write() {
    for (int i = 0; i < 5 && next.get() < MAX_RECORDS; i++) {
      String number = Long.toString(next.getAndIncrement());
      producer.send(
          new ProducerRecord<>(topic, number, number),
          (written, failure) -> {
            if (failure == null) {
              acknowledged.add(number);
            } else {
              errors.add(failure);
            }
          });
    }
  }

  private void check(ConsumerRecord<String, String> record) {
    long number = Long.parseLong(record.value());
    Long last = lastByPartition.put(record.partition(), number);
    if (last != null && number <= last) {
      disorders.add(number + " after " + last + " in partition " + record.partition());
    }
    consumed.add(record.value());
  }

  /** Waits until records written from now on are acknowledged and read. */
  public void awaitProgress() {
    awaitRecords(10);
  }

  /** Waits until this many more records are written and read. */
  public void awaitRecords(int count) {
    long from = next.get();
    Wait.until("traffic on " + topic)
        .until(
            () ->
                LongStream.range(from, from + count)
                    .mapToObj(Long::toString)
                    .allMatch(consumed::contains));
  }

  /** What either client gave up on. Retried errors are not among them. */
  public List<Exception> errors() {
    return List.copyOf(errors);
  }

  /**
   * Asserts that every record acknowledged so far was read once and in order, and is still in the
   * topic. Traffic goes on.
   */
  public int assertNothingLost() {
    awaitProgress();
    Set<String> expected = Set.copyOf(acknowledged);
    Wait.until("the consumer to read every acknowledged record")
        .until(() -> consumed.containsAll(expected));
    Set<String> missing = new TreeSet<>(expected);
    cluster.read(topic, settings).forEach(missing::remove);
    assertThat(missing).as("acknowledged records that the topic no longer holds").isEmpty();
    assertThat(disorders).as("records repeated or out of order").isEmpty();
    return expected.size();
  }

  @Override
  public void close() {
    writing.cancel(false);
    threads.shutdown();
    producer.close(Duration.ofSeconds(5));
    Wait.until("the clients to stop").until(threads::isTerminated);
    consumer.close();
  }
}
