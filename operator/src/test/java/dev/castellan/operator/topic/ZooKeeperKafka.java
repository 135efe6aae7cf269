package dev.castellan.operator.topic;

import static org.awaitility.Awaitility.await;

import dev.castellan.broker.testing.FreePorts;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.CertificateSubject;
import dev.castellan.operator.pki.Pem;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;

/**
 * Two brokers of Kafka 3.9 with ZooKeeper, as child processes on loopback. They listen in
 * plaintext, over mTLS, and for SASL over TLS.
 */
final class ZooKeeperKafka implements AutoCloseable {
  static final String USER = "castellan";
  static final String PASSWORD = "only-for-this-test";

  private static final List<String> PROTOCOLS = List.of("PLAINTEXT", "SSL", "SASL_SSL");
  private static final Duration VALIDITY = Duration.ofDays(1);

  private final Path root;
  private final CertificateAuthority authority =
      CertificateAuthority.create("someone else", Instant.now(), VALIDITY);
  private final Map<String, Integer> ports = new HashMap<>();
  private final Map<String, Process> processes = new ConcurrentHashMap<>();
  private final Thread reaper =
      new Thread(() -> processes.values().forEach(Process::destroyForcibly));
  private final Admin admin;

  ZooKeeperKafka(Path root) throws IOException {
    this.root = root;
    Runtime.getRuntime().addShutdownHook(reaper);
    Files.writeString(
        root.resolve("broker.pem"),
        authority
            .issue(CertificateSubject.node(Set.of("localhost")), Instant.now(), VALIDITY)
            .pem());
    Files.writeString(root.resolve("ca.crt"), Pem.of(authority.trusted()));
    launch(
        "zookeeper",
        "org.apache.zookeeper.server.ZooKeeperServerMain",
        Map.of(
            "dataDir",
            root.resolve("zookeeper").toString(),
            "clientPortAddress",
            "127.0.0.1",
            "clientPort",
            "" + port("zookeeper"),
            "admin.enableServer",
            "false",
            "forceSync",
            "no"));
    start(0);
    start(1);
    admin = Admin.create(Map.of("bootstrap.servers", address("PLAINTEXT")));
    await()
        .atMost(Duration.ofMinutes(3))
        .ignoreExceptions()
        .failFast(
            "A process has ended", () -> !processes.values().stream().allMatch(Process::isAlive))
        .until(() -> admin.describeCluster().nodes().get().size() == 2);
  }

  Admin admin() {
    return admin;
  }

  String address(String protocol) {
    return "localhost:%d,localhost:%d".formatted(port(protocol + 0), port(protocol + 1));
  }

  /** The keys of a client's Secret that trust the brokers. */
  Map<String, String> trust() {
    return Map.of("ca.crt", Pem.of(authority.trusted()));
  }

  /** The keys of a client's Secret that the brokers trust. */
  Map<String, String> clientCertificate() {
    return authority.issue(CertificateSubject.client(USER), Instant.now(), VALIDITY).files();
  }

  void start(int id) throws IOException {
    Map<String, String> settings =
        new HashMap<>(
            Map.of(
                "broker.id",
                "" + id,
                "zookeeper.connect",
                "127.0.0.1:" + port("zookeeper"),
                "zookeeper.connection.timeout.ms",
                "120000",
                "log.dirs",
                root.resolve("data-" + id).toString(),
                "log.cleaner.enable",
                "false",
                "auto.create.topics.enable",
                "false",
                "offsets.topic.num.partitions",
                "1",
                "offsets.topic.replication.factor",
                "2",
                "num.network.threads",
                "1",
                "num.io.threads",
                "2"));
    settings.put("transaction.state.log.num.partitions", "1");
    settings.put("transaction.state.log.replication.factor", "2");
    settings.put(
        "listeners",
        PROTOCOLS.stream()
            .map(protocol -> protocol + "://localhost:" + port(protocol + id))
            .collect(Collectors.joining(",")));
    settings.putAll(
        Map.of(
            "ssl.keystore.type",
            "PEM",
            "ssl.keystore.location",
            root.resolve("broker.pem").toString(),
            "ssl.truststore.type",
            "PEM",
            "ssl.truststore.location",
            root.resolve("ca.crt").toString(),
            "listener.name.ssl.ssl.client.auth",
            "required",
            "sasl.enabled.mechanisms",
            "PLAIN",
            "listener.name.sasl_ssl.plain.sasl.jaas.config",
            "org.apache.kafka.common.security.plain.PlainLoginModule required user_%s=\"%s\";"
                .formatted(USER, PASSWORD)));
    launch("broker-" + id, "kafka.Kafka", settings);
  }

  void stop(int id) {
    Process broker = processes.remove("broker-" + id);
    broker.destroy();
    broker.onExit().join();
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
    processes.values().forEach(process -> process.destroyForcibly().onExit().join());
    Runtime.getRuntime().removeShutdownHook(reaper);
  }

  private int port(String name) {
    return ports.computeIfAbsent(name, any -> FreePorts.next());
  }

  /** The build writes the class path, since one JVM cannot hold two versions of Kafka. */
  private void launch(String name, String mainClass, Map<String, String> settings)
      throws IOException {
    Properties properties = new Properties();
    properties.putAll(settings);
    Path file = root.resolve(name + ".properties");
    try (OutputStream out = Files.newOutputStream(file)) {
      properties.store(out, null);
    }
    processes.put(
        name,
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                "-cp",
                Files.readString(Path.of("target/zookeeper-kafka.classpath")),
                mainClass,
                file.toString())
            .redirectErrorStream(true)
            .redirectOutput(new File("target/zookeeper-kafka-" + name + ".log"))
            .start());
  }
}
