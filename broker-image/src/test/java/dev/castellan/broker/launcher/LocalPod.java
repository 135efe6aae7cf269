package dev.castellan.broker.launcher;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.castellan.broker.testing.FreePorts;
import dev.castellan.core.launch.LauncherConfig;
import dev.castellan.core.launch.NodeReport;
import dev.castellan.core.launch.NodeReport.Phase;
import dev.castellan.core.launch.PodLayout;
import dev.castellan.core.launch.PropertiesText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/**
 * A directory that stands for a pod's file system, and the launcher's process in it, on loopback.
 */
final class LocalPod implements AutoCloseable {
  static final String CLUSTER_ID = "q1Sh-9_ISia_zwGINzRvyQ";
  static final String REVISION = "r1";
  static final String PASSWORD = "password";

  private static final HttpClient HTTP =
      HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

  final int nodeId;
  final String controller = "127.0.0.1:" + FreePorts.next();
  final String internal = "127.0.0.1:" + FreePorts.next();
  private final Path root;
  private final int healthPort = FreePorts.next();
  private final int metricsPort = FreePorts.next();
  private Process process;

  LocalPod(Path parent, int nodeId) throws IOException {
    this.nodeId = nodeId;
    root = parent.resolve(name());
    for (String directory :
        List.of(
            PodLayout.SETTINGS_DIR,
            PodLayout.POD_DIR,
            PodLayout.VOLUME_DIR + "/lost+found",
            PodLayout.TMP_DIR,
            "/dev")) {
      Files.createDirectories(at(directory));
    }
    logLevel("WARN");
  }

  static ConditionFactory patiently() {
    return await().atMost(Duration.ofMinutes(2)).pollInSameThread().ignoreExceptions();
  }

  /** A key for 127.0.0.1 whose certificate is also its own CA. It is made on first use. */
  static Path keyStore(Path parent, String name) throws IOException, InterruptedException {
    Path file = parent.resolve(name + ".p12");
    if (!Files.exists(file)) {
      List<String> keytool = new ArrayList<>();
      keytool.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
      keytool.addAll(List.of("-genkeypair", "-keyalg", "EC", "-dname", "CN=" + name));
      keytool.addAll(List.of("-ext", "san=ip:127.0.0.1", "-J-XX:TieredStopAtLevel=1"));
      keytool.addAll(List.of("-keystore", file.toString(), "-storepass", PASSWORD));
      assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
    }
    return file;
  }

  Path at(String absolute) {
    return root.resolve(absolute.substring(1));
  }

  PodFiles files() {
    return new PodFiles(root, environment());
  }

  /** Writes the ConfigMap's files. */
  void configure(LauncherConfig orders, String roles, String controllers, Map<String, String> more)
      throws IOException, InterruptedException {
    Map<String, String> shared =
        new HashMap<>(
            Map.of(
                "process.roles",
                roles,
                "log.dirs",
                at(PodLayout.LOG_DIR).toString(),
                "controller.quorum.bootstrap.servers",
                controllers,
                "controller.listener.names",
                "CONTROLLER",
                "inter.broker.listener.name",
                "INTERNAL",
                "listener.security.protocol.map",
                "CONTROLLER:SSL,INTERNAL:PLAINTEXT",
                "log.cleaner.dedupe.buffer.size",
                "2097152",
                "broker.heartbeat.interval.ms",
                "500"));
    for (String store : List.of("keystore", "truststore")) {
      String prefix = "listener.name.controller.ssl." + store;
      shared.put(prefix + ".location", keyStore(root.getParent(), "cluster").toString());
      shared.put(prefix + ".type", "PKCS12");
      shared.put(prefix + ".password", PASSWORD);
    }
    shared.putAll(more);
    String listeners =
        Stream.of(roles.split(","))
            .map(
                role ->
                    role.equals("broker") ? "INTERNAL://" + internal : "CONTROLLER://" + controller)
            .collect(Collectors.joining(","));
    mount(PodLayout.SHARED_SETTINGS, PropertiesText.write(shared));
    mount(
        PodLayout.nodeSettings(name()),
        PropertiesText.write(
            Map.of(
                "node.id",
                "" + nodeId,
                "listeners",
                listeners,
                "advertised.listeners",
                listeners)));
    mount(PodLayout.LAUNCHER_CONFIG, orders.toText());
  }

  void logLevel(String level) throws IOException {
    mount(
        PodLayout.LOGGING,
        "monitorInterval=1\nappender.out.type=Console\nappender.out.name=out\nappender.out.layout.type=PatternLayout\n"
            + "appender.out.layout.pattern=%p %m%n\nrootLogger.appenderRef.out.ref=out\nrootLogger.level="
            + level);
  }

  /** Starts a container. */
  void start() throws IOException {
    ProcessBuilder java =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx256m",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-cp",
            System.getProperty("java.class.path"),
            Launcher.class.getName(),
            root.toString(),
            "127.0.0.1",
            "" + healthPort,
            "" + metricsPort);
    java.environment().putAll(environment());
    process = java.redirectErrorStream(true).redirectOutput(root.resolve("log").toFile()).start();
  }

  void awaitPhase(Phase phase) {
    patiently().untilAsserted(() -> assertThat(report().phase()).as(this::log).isEqualTo(phase));
  }

  NodeReport report() throws Exception {
    return NodeReport.parse(get(PodLayout.REPORT_PATH).body()).orElseThrow();
  }

  String metrics() throws Exception {
    return get(metricsPort, "/metrics").body();
  }

  boolean passes(String probe) throws Exception {
    return get(probe).statusCode() == HttpURLConnection.HTTP_OK;
  }

  /** Sends SIGTERM. */
  void terminate() {
    process.destroy();
  }

  int awaitExit() throws InterruptedException {
    assertThat(process.waitFor(2, TimeUnit.MINUTES)).as(this::log).isTrue();
    return process.exitValue();
  }

  String log() {
    try {
      return Files.readString(root.resolve("log"));
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
  }

  @Override
  public void close() throws InterruptedException {
    if (process != null) {
      process.destroyForcibly().waitFor();
    }
  }

  private String name() {
    return "pod-" + nodeId;
  }

  private Map<String, String> environment() {
    return Map.of(PodLayout.POD_NAME_VARIABLE, name(), PodLayout.REVISION_VARIABLE, REVISION);
  }

  private void mount(String file, String text) throws IOException {
    Files.move(
        Files.writeString(root.resolve("staged"), text),
        at(PodLayout.SETTINGS_DIR).resolve(file),
        StandardCopyOption.ATOMIC_MOVE);
  }

  private HttpResponse<String> get(String path) throws Exception {
    return get(healthPort, path);
  }

  private HttpResponse<String> get(int port, String path) throws Exception {
    return HTTP.send(
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path)).build(),
        HttpResponse.BodyHandlers.ofString());
  }
}
