package dev.castellan.bench;

import dev.castellan.e2e.harness.Wait;
import java.time.Duration;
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
  private static final int WARM_UP_REQUESTS = 2_000;
  private static final int REQUESTS = 2_000;

  /** Two JVMs that run the same code differ by a few percent for as long as they live. */
  private static final int PAIRS_PER_ROUND = 3;

  /** The optimising compiler finishes at other times in each broker, which hides a small cost. */
  private static final String STEADY = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  private GuardRow() {}

  /** Broker CPU for one record, in microseconds. */
  private record Cost(double guarded, double standard) {}

  static void run(Options options, Figures figures) {
    List<Cost> costs =
        IntStream.range(0, PAIRS_PER_ROUND * options.rounds())
            .mapToObj(pair -> measure(pair, options))
            .toList();
    List<Double> ratios = costs.stream().map(cost -> cost.guarded() / cost.standard()).toList();
    figures.add(
        "guard_cpu_ratio",
        Figures.median(ratios),
        1.02,
        "median of %d pairs of brokers, from %.3f to %.3f; the floor takes %.1f microseconds a record",
        ratios.size(),
        Collections.min(ratios),
        Collections.max(ratios),
        Figures.median(costs.stream().map(Cost::standard).toList()));
  }

  private static Cost measure(int pair, Options options) {
    HandWritten guarded = new HandWritten("guarded" + pair, 1, STEADY);
    HandWritten standard = new HandWritten("standard" + pair, 1, STEADY);
    String open = "allow.everyone.if.no.acl.found=true";
    guarded.apply(
        open,
        "authorizer.class.name=dev.castellan.broker.guard.Guard",
        "principal.builder.class=dev.castellan.broker.guard.GuardPrincipalBuilder",
        "castellan.guard.port=9089");
    standard.apply(
        open, "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer");
    try (Clients ours = new Clients(guarded);
        Clients floor = new Clients(standard)) {
      inTurn(ours, floor, options.scaled(WARM_UP_REQUESTS));
      Cost cost = inTurn(ours, floor, options.scaled(REQUESTS));
      Figures.say("       %.1f against %.1f microseconds", cost.guarded(), cost.standard());
      return cost;
    } finally {
      HandWritten.removeAll();
    }
  }

  private static Cost inTurn(Clients ours, Clients floor, int requests) {
    for (int i = 0; i < requests; i++) {
      (i % 2 == 0 ? List.of(ours, floor) : List.of(floor, ours)).forEach(Clients::writeAndRead);
    }
    double scale = 1000.0 * requests * RECORDS_PER_REQUEST;
    return new Cost(
        ours.brokerNanosSinceLastCall() / scale, floor.brokerNanosSinceLastCall() / scale);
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
