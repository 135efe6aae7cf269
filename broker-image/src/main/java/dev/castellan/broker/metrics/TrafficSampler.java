package dev.castellan.broker.metrics;

import dev.castellan.broker.guard.Guard;
import dev.castellan.broker.metrics.TopicTrafficSampler.Sample;
import dev.castellan.core.metrics.MetricsScrape;
import dev.castellan.core.traffic.ByteRates;
import dev.castellan.core.traffic.RateAverage;
import dev.castellan.core.traffic.RateWindow;
import dev.castellan.core.traffic.TrafficReport;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import kafka.server.KafkaBroker;
import org.apache.kafka.image.TopicImage;
import org.apache.kafka.image.TopicsImage;
import org.apache.kafka.metadata.KRaftMetadataCache;
import org.apache.kafka.metadata.Replicas;

/**
 * Measures a broker's traffic by topic and partition, for {@code /metrics} and for the operator.
 * Kafka has no rates by partition, so this looks at the end of each log every two seconds. It reads
 * no record and takes no part in a request.
 */
public final class TrafficSampler {
  /** With the rest summed, a broker has at most 1,002 series by topic. */
  private static final int MOST_NAMED_TOPICS = 500;

  private final Map<String, TopicTrafficSampler> topics = new HashMap<>();
  private final TopicByteCounters counters = new TopicByteCounters(MOST_NAMED_TOPICS);
  private final BooleanSupplier hidesTopicNames;
  private TopicsImage metadata = TopicsImage.EMPTY;
  private boolean started;
  private long lastSampleNanos;

  /**
   * @param hidesTopicNames whether the metrics must, for now, give only the sum of all topics
   */
  public TrafficSampler(BooleanSupplier hidesTopicNames) {
    this.hidesTopicNames = hidesTopicNames;
  }

  /** Takes a broker that has started, and ends with it. */
  public synchronized void start(KafkaBroker broker) {
    lastSampleNanos = System.nanoTime();
    broker
        .kafkaScheduler()
        .schedule("castellan-traffic", () -> sample(broker), 0, RateAverage.SAMPLE_MILLIS);
    if (broker.authorizerPlugin().isDefined()
        && broker.authorizerPlugin().get().get() instanceof Guard guard) {
      guard.serve(
          TrafficReport.PATH, query -> report(RateWindow.valueOf(query.text("window"))).format());
    }
  }

  @SuppressWarnings("ReferenceEquality") // Kafka makes a new image only for a change.
  private synchronized void sample(KafkaBroker broker) {
    long now = System.nanoTime();
    long millis = TimeUnit.NANOSECONDS.toMillis(now - lastSampleNanos);
    // After a pause, the scheduler runs the samples that it missed all at once.
    if (started && millis < RateAverage.SAMPLE_MILLIS / 2) {
      return;
    }
    lastSampleNanos = now;
    TopicsImage current = ((KRaftMetadataCache) broker.metadataCache()).currentImage().topics();
    if (current != metadata) {
      metadata = current;
      follow(broker, current.topicsByName());
    }
    Map<String, Sample> busy = new HashMap<>();
    topics.forEach(
        (name, topic) -> {
          Sample sample = topic.sample(millis, !started);
          if (sample.in() + sample.out() > 0) {
            busy.put(name, sample);
          }
        });
    if (hidesTopicNames.getAsBoolean()) {
      counters.addWithoutNames(busy.values());
    } else {
      counters.add(busy, millis);
    }
    started = true;
  }

  /** Keeps the topics that have a replica on this broker. */
  private void follow(KafkaBroker broker, Map<String, TopicImage> all) {
    int self = broker.config().nodeId();
    topics.keySet().retainAll(all.keySet());
    all.forEach(
        (name, image) -> {
          if (image.partitions().values().stream()
              .anyMatch(partition -> Replicas.contains(partition.replicas, self))) {
            topics
                .computeIfAbsent(name, first -> new TopicTrafficSampler(broker, image))
                .follow(image);
          } else {
            topics.remove(name);
          }
        });
    counters.retainAll(topics.keySet());
  }

  public synchronized TrafficReport report(RateWindow window) {
    return new TrafficReport(
        topics.values().stream()
            .flatMap(topic -> topic.replicas().stream())
            .map(replica -> replica.report(window))
            .filter(replica -> !replica.rates().equals(ByteRates.IDLE))
            .toList());
  }

  /** Adds nothing on a node that is only a controller. */
  synchronized MetricsScrape addTo(MetricsScrape scrape) {
    return started
        ? scrape
            .withCounters(
                "kafka_topic_bytes_in_total", "Bytes written.", "topic", counters.bytesIn())
            .withCounters(
                "kafka_topic_bytes_out_total", "Bytes to consumers.", "topic", counters.bytesOut())
        : scrape;
  }
}
