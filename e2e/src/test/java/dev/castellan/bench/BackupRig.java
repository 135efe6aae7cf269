package dev.castellan.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.castellan.core.backup.BackupJson;
import dev.castellan.core.backup.BackupPod;
import dev.castellan.core.backup.StoreLocation;
import dev.castellan.core.launch.PropertiesText;
import dev.castellan.e2e.harness.Backups;
import dev.castellan.e2e.harness.Bucket;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.S3Server;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import software.amazon.awssdk.services.s3.model.S3Object;

/** The one-node Kafka and the bucket of the row "backup". */
final class BackupRig implements AutoCloseable {
  static final int RECORD_BYTES = 1_024;
  static final String BUCKET = "bench";

  // The floors use TLS, as workers and restores do.
  private static final String SPEC =
      """
      pools: [{name: nodes, roles: [controller, broker], replicas: 1, storage: {size: 20Gi}}]
      listeners: [{name: plain, port: 9092}, {name: tls, port: 9093, tls: true}]
      config: {log.segment.delete.delay.ms: 1000, group.initial.rebalance.delay.ms: 0}
      """;

  final TestCluster kafka = new TestCluster(Rig.NAMESPACE, "backed-up");
  final Bucket bucket = new Bucket(BUCKET);
  private final S3Server s3 = S3Server.shared();

  BackupRig() {
    kafka.apply(SPEC);
    kafka.awaitReady();
    s3.applyCredentials(kafka.namespace(), Bucket.SECRET);
  }

  /** Starts a worker on an empty prefix of the bucket, and returns its process. */
  NodeProcess startWorker(String prefix, String endpoint, String more) {
    List<String> before = Backups.workers(kafka).stream().map(BackupRig::uid).toList();
    kafka.apply(
        SPEC
            + "backup: {destination: 's3://%s/%s', endpoint: '%s', credentialsSecret: %s, %s}"
                .formatted(BUCKET, prefix, endpoint, Bucket.SECRET, more));
    return process(
        () -> Backups.workers(kafka).stream().filter(pod -> !before.contains(uid(pod))).toList());
  }

  static NodeProcess process(Supplier<List<Pod>> pods) {
    return Wait.until("a pod's process")
        .until(() -> NodeProcess.of(pods.get().get(0)), process -> true);
  }

  CpuReport report() {
    long minio =
        ProcessHandle.current()
            .children()
            .filter(child -> child.info().command().orElse("").endsWith("minio"))
            .findFirst()
            .orElseThrow()
            .pid();
    return new CpuReport(NodeProcess.of(Castellan.pods().get(0)))
        .with("broker", NodeProcess.of(kafka.pods().get(0)))
        .with("store", new NodeProcess(minio));
  }

  void create(String topic, int partitions) {
    Wait.result(
        kafka.admin().createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).all());
    Wait.until("the leaders of " + topic).until(() -> records(topic) == 0);
  }

  long records(String topic) {
    Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
    kafka
        .describe(topic)
        .partitions()
        .forEach(one -> ends.put(new TopicPartition(topic, one.partition()), OffsetSpec.latest()));
    return Wait.result(kafka.admin().listOffsets(ends).all()).values().stream()
        .mapToLong(end -> end.offset())
        .sum();
  }

  /** Values are JSON of which half is random hexadecimal digits. They are sent uncompressed. */
  void fill(int records, int batchBytes, IntFunction<TopicPartition> partition) {
    Random random = new Random(1);
    byte[] digits = new byte[1 << 20];
    random.nextBytes(digits);
    digits = HexFormat.of().formatHex(digits).getBytes(UTF_8);
    String field = "\"a_field_with_a_usual_name\":\"" + "0".repeat(32) + "\", ";
    byte[] template = field.repeat(RECORD_BYTES / field.length()).getBytes(UTF_8);
    AtomicReference<Exception> failure = new AtomicReference<>();
    Map<String, Object> settings =
        kafka.settings(Map.of("batch.size", batchBytes, "linger.ms", 20));
    try (var producer =
        new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
      for (int i = 0; i < records; i++) {
        byte[] value = template.clone();
        for (int at = field.indexOf('0'); at < value.length; at += field.length()) {
          System.arraycopy(digits, random.nextInt(digits.length - 32), value, at, 32);
        }
        TopicPartition to = partition.apply(i);
        producer.send(
            new ProducerRecord<>(to.topic(), to.partition(), ("key-" + i).getBytes(UTF_8), value),
            (written, refusal) -> failure.compareAndSet(null, refusal));
      }
    }
    if (failure.get() != null) {
      throw new IllegalStateException(failure.get());
    }
  }

  /** The topic's objects of records in the archive with this prefix. */
  List<S3Object> objects(String prefix, String topic) {
    String records =
        "%s/v1/%s/topics/%s/"
            .formatted(
                prefix, kafka.resource().status().clusterId(), kafka.describe(topic).topicId());
    return s3
        .client()
        .listObjectsV2Paginator(list -> list.bucket(BUCKET).prefix(records))
        .contents()
        .stream()
        .toList();
  }

  /** Runs {@link BareCopy} in a new JVM with the image's options, and returns its seconds. */
  double bare(String direction, String prefix, String topic, int records) {
    List<String> words = new ArrayList<>();
    words.add(ProcessHandle.current().info().command().orElseThrow());
    words.addAll(List.of(System.getenv("CASTELLAN_BACKUP_JVM").split(" ")));
    words.addAll(
        List.of(
            "-XX:MaxRAM=512m",
            "-cp",
            System.getProperty("java.class.path"),
            BareCopy.class.getName(),
            direction,
            settings(prefix).toString(),
            topic,
            Integer.toString(records)));
    long began = System.nanoTime();
    Command.run(words.toArray(String[]::new));
    return Figures.secondsSince(began);
  }

  @Override
  public void close() {
    bucket.close();
    kafka.admin().close(Duration.ZERO);
    HandWritten.removeAll();
  }

  private Path settings(String prefix) {
    try {
      Path directory = Files.createDirectories(Pods.state().resolve("bare-copy"));
      Files.write(
          directory.resolve(BackupPod.STORE),
          BackupJson.write(
              new StoreLocation("s3://" + BUCKET + "/" + prefix, s3.endpoint(), "us-east-1")));
      for (String key : List.of(BackupPod.ACCESS_KEY_ID, BackupPod.SECRET_ACCESS_KEY)) {
        Files.writeString(directory.resolve(key), secret(Bucket.SECRET, key));
      }
      Files.writeString(
          directory.resolve(BackupPod.KAFKA),
          PropertiesText.write(
              Map.of(
                  "bootstrap.servers",
                  kafka.bootstrap().replace(":9092", ":9093"),
                  "security.protocol",
                  "SSL",
                  "ssl.truststore.type",
                  "PEM",
                  "ssl.truststore.certificates",
                  secret(kafka.name() + "-ca-cert", "ca.crt"))));
      return directory;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private String secret(String name, String key) {
    var secret = Kubernetes.CLIENT.secrets().inNamespace(kafka.namespace()).withName(name).get();
    return new String(Base64.getDecoder().decode(secret.getData().get(key)), UTF_8);
  }

  private static String uid(Pod pod) {
    return pod.getMetadata().getUid();
  }
}
