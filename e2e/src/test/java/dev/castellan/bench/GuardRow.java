package dev.castellan.bench;

import dev.castellan.e2e.harness.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Two brokers that differ only in their authorizer get the same requests in turn, so whatever else
 * the machine does falls on both. The guard's cost is per request, so the requests are small.
 */
final class GuardRow {
  private static final String TOPIC = "traffic";
  private static final byte[] VALUE = new byte[100];
  private static final int RECORDS_PER_REQUEST = 10;
  private static final int REQUESTS_PER_WINDOW = 2_000;
  private static final int WARM_UP_WINDOWS = 4;
  private static final int WINDOWS = 9;

  /** The optimising compiler finishes at other times in each broker, which hides a small cost. */
  private static final String STEADY = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  private GuardRow() {}

  static void run(Options options, Figures figures) {
    HandWritten guarded = new HandWritten("guarded", 1, STEADY);
    HandWritten standard = new HandWritten("standard", 1, STEADY);
    String open = "allow.everyone.if.no.acl.found=true";
    guarded.apply(
        open,
        "authorizer.class.name=dev.castellan.broker.guard.Guard",
        "principal.builder.class=dev.castellan.broker.guard.GuardPrincipalBuilder",
        "castellan.guard.port=9089");
    standard.apply(
        open, "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer");
    int requests = options.scaled(REQUESTS_PER_WINDOW);
    List<Double> ratios = new ArrayList<>();
    List<Double> micros = new ArrayList<>();
    try (Clients ours = new Clients(guarded);
        Clients floor = new Clients(standard)) {
      for (int window = -WARM_UP_WINDOWS; window < WINDOWS * options.rounds(); window++) {
        for (int i = 0; i < requests; i++) {
          (i % 2 == 0 ? List.of(ours, floor) : List.of(floor, ours)).forEach(Clients::writeAndRead);
        }
        double nanos = floor.brokerNanosSinceLastCall();
        double ratio = ours.brokerNanosSinceLastCall() / nanos;
        if (window >= 0) {
          ratios.add(ratio);
          micros.add(nanos / 1000 / requests / RECORDS_PER_REQUEST);
        }
      }
    }
    figures.add(
        "guard_cpu_ratio",
        Figures.median(ratios),
        1.02,
        "median of %d windows of %d records, from %.3f to %.3f; the floor takes %.1f microseconds a record",
        ratios.size(),
        requests * RECORDS_PER_REQUEST,
        Collections.min(ratios),
        Collections.max(ratios),
        Figures.median(micros));
    HandWritten.removeAll();
  }

  private static AclBinding acl(String user, AclOperation operation, AclPermissionType permission) {
    return new AclBinding(
        new ResourcePattern(ResourceType.TOPIC, TOPIC, PatternType.LITERAL),
        new AccessControlEntry(user, "*", operation, permission));
  }

  /** One broker's producer and consumer, each allowed by an ACL. */
  private static final class Clients implements AutoCloseable {
    private final KafkaProducer<byte[], byte[]> producer;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final NodeProcess broker;
    private Map<String, Long> threads = Map.of();

    Clients(HandWritten kafka) {
      kafka.awaitReady();
      broker = kafka.process(0);
      String address = kafka.host(0) + ":9092";
      try (Admin admin = Admin.create(Map.of("bootstrap.servers", address))) {
        Wait.result(admin.createTopics(List.of(new NewTopic(TOPIC, 1, (short) 1))).all());
        // With no DENY at all, the guard of an open cluster would skip the StandardAuthorizer.
        List<AclBinding> acls =
            List.of(
                acl("User:ANONYMOUS", AclOperation.READ, AclPermissionType.ALLOW),
                acl("User:ANONYMOUS", AclOperation.WRITE, AclPermissionType.ALLOW),
                acl("User:other", AclOperation.WRITE, AclPermissionType.DENY));
        Wait.result(admin.createAcls(acls).all());
      }
      // Only a flush sends, so that both brokers get the same batches.
      producer =
          new KafkaProducer<>(
              Map.of("bootstrap.servers", address, "linger.ms", 10_000),
              new ByteArraySerializer(),
              new ByteArraySerializer());
      consumer =
          new KafkaConsumer<>(
              Map.of("bootstrap.servers", address),
              new ByteArrayDeserializer(),
              new ByteArrayDeserializer());
      consumer.assign(List.of(new TopicPartition(TOPIC, 0)));
      consumer.seek(new TopicPartition(TOPIC, 0), 0);
    }

    void writeAndRead() {
      List<Future<RecordMetadata>> sent =
          IntStream.range(0, RECORDS_PER_REQUEST)
              .mapToObj(i -> producer.send(new ProducerRecord<>(TOPIC, VALUE)))
              .toList();
      producer.flush();
      sent.forEach(Wait::result);
      for (int read = 0; read < RECORDS_PER_REQUEST; ) {
        int more = consumer.poll(Duration.ofSeconds(30)).count();
        if (more == 0) {
          throw new IllegalStateException("Records that were written did not arrive");
        }
        read += more;
      }
    }

    double brokerNanosSinceLastCall() {
      Map<String, Long> before = threads;
      threads = broker.workingThreads();
      return threads.entrySet().stream()
          .mapToLong(thread -> thread.getValue() - before.getOrDefault(thread.getKey(), 0L))
          .sum();
    }

    @Override
    public void close() {
      producer.close();
      consumer.close();
    }
  }
}
