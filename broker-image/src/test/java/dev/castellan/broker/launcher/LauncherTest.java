package dev.castellan.broker.launcher;

import static dev.castellan.broker.launcher.LocalPod.CLUSTER_ID;
import static dev.castellan.broker.launcher.LocalPod.REVISION;
import static dev.castellan.broker.launcher.LocalPod.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.broker.guard.Guard;
import dev.castellan.broker.guard.GuardAlterPolicy;
import dev.castellan.core.launch.LauncherConfig;
import dev.castellan.core.launch.NodeReport.Phase;
import dev.castellan.core.launch.PodLayout;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ServerSocketFactory;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.QuorumInfo;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.server.policy.AlterConfigPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the launcher as a process of its own, with real Kafka in it. */
class LauncherTest {
  private static final String BOTH = "broker,controller";
  private static final LauncherConfig FOUNDED =
      new LauncherConfig(REVISION, CLUSTER_ID, "4.3", null, false);

  @TempDir Path pods;

  @Test
  void aSecretThatKafkaRejectsIsInNeitherTheLogNorTheLastWords() throws Exception {
    try (LocalPod pod = new LocalPod(pods, 0)) {
      Path secrets = Files.createDirectories(pod.at(PodLayout.SECRET_SETTINGS_DIR));
      Files.writeString(secrets.resolve("some.password"), "hunter2");
      // As a plugin would, Kafka quotes the value of a setting that it cannot read.
      pod.configure(
          new LauncherConfig(REVISION, CLUSTER_ID, "4.3", 0, false),
          BOTH,
          pod.controller,
          Map.of("num.io.threads", "hunter2"));
      pod.start();

      assertThat(pod.awaitExit()).isOne();
      assertThat(List.of(pod.log(), Files.readString(pod.at("/dev/termination-log"))))
          .allSatisfy(
              text ->
                  assertThat(text).contains("Invalid value [hidden]").doesNotContain("hunter2"));
    }
  }

  @Test
  void oneNodeFoundsTheQuorumOnceAndOthersJoinIt() throws Exception {
    try (LocalPod first = new LocalPod(pods, 0);
        LocalPod controller = new LocalPod(pods, 1);
        LocalPod broker = new LocalPod(pods, 2);
        Admin admin = Admin.create(Map.of("bootstrap.servers", first.internal))) {
      String controllers = first.controller + "," + controller.controller;
      controller.configure(FOUNDED, "controller", controllers, Map.of());
      broker.configure(
          new LauncherConfig(REVISION, CLUSTER_ID, "4.3", 0, false),
          "broker",
          controllers,
          Map.of());
      broker.logLevel("INFO");
      controller.start();
      broker.start();
      first.start();

      first.awaitPhase(Phase.WAITING_FOR_SETTINGS);
      first.configure(
          new LauncherConfig(REVISION, CLUSTER_ID, "4.3", 0, true), BOTH, controllers, Map.of());
      first.awaitPhase(Phase.WAITING_FOR_RACK);
      assertThat(first.passes(PodLayout.LIVE_PATH)).isTrue();
      assertThat(first.passes(PodLayout.READY_PATH)).isFalse();
      controller.awaitPhase(Phase.EMPTY_VOLUME);
      assertThat(controller.at(PodLayout.LOG_DIR))
          .as("left unformatted while no controller runs")
          .doesNotExist();
      patiently().until(() -> broker.log().contains("Waiting for the quorum to be founded"));
      assertThat(broker.report().phase()).isEqualTo(Phase.JOINING);
      assertThat(broker.log()).as("Kafka waits for the founder").doesNotContain("RaftManager");

      Files.writeString(first.at(PodLayout.POD_DIR).resolve(PodLayout.RACK), "zone-a");
      for (LocalPod pod : List.of(first, controller, broker)) {
        pod.awaitPhase(Phase.RUNNING);
        patiently().until(() -> pod.passes(PodLayout.READY_PATH));
      }
      assertThat(admin.describeCluster().clusterId().get()).isEqualTo(CLUSTER_ID);
      assertThat(admin.describeCluster().nodes().get())
          .anyMatch(node -> node.id() == 0 && "zone-a".equals(node.rack()));
      assertTopicNamesCanBeHiddenWithoutARestart(first, admin);
      assertThat(
              admin
                  .describeFeatures()
                  .featureMetadata()
                  .get()
                  .finalizedFeatures()
                  .get("metadata.version")
                  .maxVersionLevel())
          .as("4.3")
          .isEqualTo((short) 30);
      QuorumInfo quorum = admin.describeMetadataQuorum().quorumInfo().get();
      assertThat(quorum.voters()).extracting(QuorumInfo.ReplicaState::replicaId).containsExactly(0);
      assertThat(quorum.observers()).extracting(QuorumInfo.ReplicaState::replicaId).contains(1, 2);
      assertThat(first.report().freeBytes()).isPositive().isLessThan(first.report().totalBytes());

      assertThat(broker.log()).doesNotContain("DEBUG");
      broker.logLevel("DEBUG");
      patiently().until(() -> broker.log().contains("DEBUG"));
      broker.logLevel("WARN");

      first.terminate();
      first.awaitExit();
      assertStoppedCleanly(first);
      patiently().until(() -> !controller.passes(PodLayout.READY_PATH));
      assertThat(broker.passes(PodLayout.READY_PATH))
          .as("a broker serves without the quorum")
          .isTrue();
      broker.terminate();

      // The first node loses its volume while its files still say that it may found.
      controller.close();
      Files.move(first.at(PodLayout.LOG_DIR), pods.resolve("lost"));
      first.start();
      first.awaitPhase(Phase.EMPTY_VOLUME);
      assertThat(first.at(PodLayout.LOG_DIR)).doesNotExist();

      broker.awaitExit();
      assertStoppedCleanly(broker);
    }
  }

  @Test
  void neitherASidecarNorAnotherClustersControllerMakesANodeFormatItsVolume() throws Exception {
    InetAddress loopback = InetAddress.getByName("127.0.0.1");
    try (LocalPod pod = new LocalPod(pods, 0);
        ServerSocket silent = new ServerSocket(0, 50, loopback);
        ServerSocket closing = new ServerSocket(0, 50, loopback);
        ServerSocket foreign = tls("other").createServerSocket(0, 50, loopback)) {
      AtomicInteger rounds = new AtomicInteger();
      accept(closing, new AtomicInteger());
      accept(foreign, rounds);
      String controllers =
          Stream.of(silent, closing, foreign)
              .map(server -> "127.0.0.1:" + server.getLocalPort())
              .collect(Collectors.joining(","));
      pod.configure(FOUNDED, BOTH, controllers, Map.of());
      pod.start();

      patiently().until(() -> rounds.get() > 1 || Files.exists(pod.at(PodLayout.LOG_DIR)));

      assertThat(pod.at(PodLayout.LOG_DIR)).doesNotExist();
      assertThat(pod.report().phase()).isEqualTo(Phase.EMPTY_VOLUME);
    }
  }

  private ServerSocketFactory tls(String name) throws Exception {
    char[] password = LocalPod.PASSWORD.toCharArray();
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(KeyStore.getInstance(LocalPod.keyStore(pods, name).toFile(), password), password);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), null, null);
    return context.getServerSocketFactory();
  }

  /** Closes each connection after its first byte, until the server is closed. */
  private static void accept(ServerSocket server, AtomicInteger count) {
    new Thread(
            () -> {
              while (!server.isClosed()) {
                try (Socket socket = server.accept()) {
                  count.incrementAndGet();
                  socket.getInputStream().read();
                } catch (IOException ended) {
                  // The launcher broke off the handshake, or the test is over.
                }
              }
            })
        .start();
  }

  @Test
  void aVolumeOfAnotherNodeIsLeftUntouched() throws Exception {
    try (LocalPod pod = new LocalPod(pods, 0)) {
      Path identity = Files.createDirectories(pod.at(PodLayout.LOG_DIR)).resolve("meta.properties");
      Files.writeString(identity, "version=1\nnode.id=7\ncluster.id=" + CLUSTER_ID);
      pod.configure(FOUNDED, BOTH, pod.controller, Map.of());
      pod.start();
      assertThat(pod.awaitExit()).isEqualTo(PodLayout.EXIT_VOLUME_REFUSED);
      assertThat(pod.at("/dev/termination-log"))
          .content()
          .contains("belongs to node 7", "this is node 0");
      assertThat(identity.getParent().toFile().list()).containsExactly("meta.properties");
    }
  }

  @Test
  void aSettingThatKafkaRefusesBecomesTheTerminationMessage() throws Exception {
    try (LocalPod pod = new LocalPod(pods, 0)) {
      pod.configure(
          new LauncherConfig(REVISION, CLUSTER_ID, "4.4", 0, false),
          BOTH,
          pod.controller,
          Map.of("replica.fetch.wait.max.ms", "600000"));
      pod.start();
      assertThat(pod.awaitExit()).isEqualTo(1);
      assertThat(pod.at("/dev/termination-log"))
          .content()
          .contains("Kafka did not start", "replica.fetch.wait.max.ms");
    }
  }

  /** Ends the start, and says which policy Kafka itself was given. */
  public static final class UsersPolicy implements AlterConfigPolicy {
    @Override
    public void configure(Map<String, ?> settings) {
      throw new IllegalStateException("Behind " + settings.get("alter.config.policy.class.name"));
    }

    @Override
    public void validate(RequestMetadata request) {}

    @Override
    public void close() {}
  }

  @Test
  void theGuardsAlterPolicyIsPutInFrontOfTheUsers() throws Exception {
    try (LocalPod pod = new LocalPod(pods, 0)) {
      pod.configure(
          new LauncherConfig(REVISION, CLUSTER_ID, "4.4", 0, false),
          BOTH,
          pod.controller,
          Map.of(
              "authorizer.class.name",
              Guard.class.getName(),
              "alter.config.policy.class.name",
              UsersPolicy.class.getName()));
      pod.start();
      assertThat(pod.awaitExit()).isEqualTo(1);
      assertThat(pod.log()).contains("Behind " + GuardAlterPolicy.class.getName());
    }
  }

  @Test
  void aRestartedContainerKeepsTheSettingsOfItsPodButNotTheRightToFound() throws Exception {
    try (LocalPod pod = new LocalPod(pods, 0)) {
      pod.configure(
          new LauncherConfig("older", CLUSTER_ID, "4.4", 0, false), BOTH, pod.controller, Map.of());
      assertThat(pod.files().settings()).isEmpty();

      pod.configure(
          new LauncherConfig(REVISION, CLUSTER_ID, "4.4", 0, false),
          BOTH,
          pod.controller,
          Map.of("num.partitions", "2"));
      pod.files().keep(pod.files().settings().orElseThrow());
      pod.configure(
          new LauncherConfig("newer", CLUSTER_ID, "4.4", 0, false),
          BOTH,
          pod.controller,
          Map.of("num.partitions", "3"));
      NodeSettings settings = pod.files().settings().orElseThrow();
      assertThat(settings.kafka()).containsEntry("num.partitions", "2");
      assertThat(settings.launcher().founder()).isNull();
    }
  }

  @Test
  void recordsOfAnotherClusterOrOfNoKnownOwnerAreRefused() throws Exception {
    DataVolume volume = new DataVolume(pods, pods);
    assertThat(volume.holdsDataOf(CLUSTER_ID, 0)).isFalse();
    Files.writeString(
        Files.createDirectory(pods.resolve("orders-0")).resolve("00000000000000000000.log"),
        "a record");
    assertThatThrownBy(() -> volume.holdsDataOf(CLUSTER_ID, 0))
        .hasMessageContaining("no meta.properties");
    Files.writeString(pods.resolve("meta.properties"), "node.id=0\ncluster.id=" + CLUSTER_ID);
    assertThat(volume.holdsDataOf(CLUSTER_ID, 0)).isTrue();
    assertThatThrownBy(() -> volume.holdsDataOf("another", 0))
        .isInstanceOf(VolumeRefusedException.class);
  }

  private static void assertStoppedCleanly(LocalPod pod) {
    assertThat(pod.at(PodLayout.LOG_DIR).resolve(".kafka_cleanshutdown")).as(pod::log).exists();
  }

  private static void assertTopicNamesCanBeHiddenWithoutARestart(LocalPod pod, Admin admin)
      throws Exception {
    admin
        .createTopics(List.of(new NewTopic("payroll", Map.of(0, List.of(pod.nodeId)))))
        .all()
        .get();
    Map<String, Object> settings =
        Map.of("bootstrap.servers", pod.internal, "enable.idempotence", false);
    try (var producer =
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      patiently()
          .until(
              () -> {
                producer.send(new ProducerRecord<>("payroll", "x")).get();
                return pod.metrics().contains("payroll");
              });
    }
    Files.writeString(pod.at(PodLayout.SETTINGS_DIR).resolve(PodLayout.HIDE_TOPIC_NAMES), "");
    patiently()
        .untilAsserted(
            () -> assertThat(pod.metrics()).contains("(other)").doesNotContain("payroll"));
    admin.deleteTopics(List.of("payroll")).all().get();
  }
}
