package dev.castellan.connect.launcher;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.castellan.broker.testing.FreePorts;
import dev.castellan.core.connect.pod.WorkerPodLayout;
import dev.castellan.core.launch.PropertiesText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.net.ssl.SSLContext;

/** A worker in a process of its own, started as its image starts it, with {@link EchoConnector}. */
final class LocalWorker implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofMinutes(3);

  private static final ObjectMapper JSON = new ObjectMapper();

  final int healthPort = FreePorts.next();
  final int metricsPort = FreePorts.next();
  final SelfSigned identity = SelfSigned.create();
  final Process process;

  private final int restPort = FreePorts.next();
  private final HttpClient http = client(identity.clientOf(identity));
  private final Path root;

  LocalWorker(Path root, Map<String, String> settings, Map<String, String> client)
      throws Exception {
    this.root = root;
    for (String directory : List.of(WorkerPodLayout.PRIVATE_DIR, "/dev")) {
      Files.createDirectories(at(directory));
    }
    Path plugin = Files.createDirectories(at(WorkerPodLayout.PLUGINS_DIR + "/echo"));
    try (ZipOutputStream jar =
        new ZipOutputStream(Files.newOutputStream(plugin.resolve("a.jar")))) {
      jar.putNextEntry(
          new ZipEntry("META-INF/services/org.apache.kafka.connect.source.SourceConnector"));
      jar.write(EchoConnector.class.getName().getBytes());
      for (Class<?> type : List.of(EchoConnector.class, EchoConnector.EchoTask.class)) {
        String file = type.getName().replace('.', '/') + ".class";
        jar.putNextEntry(new ZipEntry(file));
        type.getResourceAsStream("/" + file).transferTo(jar);
      }
    }
    ProcessBuilder pod =
        new ProcessBuilder(
            "sh",
            Path.of("src/main/jib/opt/connect/bin/pipe-credentials").toAbsolutePath().toString(),
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Xmx512m",
            "-cp",
            System.getProperty("java.class.path"),
            WorkerLauncher.class.getName(),
            "127.0.0.1",
            String.valueOf(restPort),
            String.valueOf(healthPort),
            String.valueOf(metricsPort));
    pod.environment()
        .putAll(
            Map.of(
                // Together, they name the worker 127.0.0.1.
                WorkerPodLayout.POD_NAME_VARIABLE, "127",
                WorkerPodLayout.DOMAIN_VARIABLE, "0.0.1",
                WorkerPodLayout.SETTINGS_VARIABLE, PropertiesText.write(settings),
                WorkerPodLayout.LOGGING_VARIABLE, "org.apache.kafka.connect.runtime.Worker=DEBUG",
                WorkerPodLayout.CLIENT_VARIABLE, PropertiesText.write(client),
                WorkerPodLayout.REST_KEY_VARIABLE, identity.key(),
                WorkerPodLayout.REST_CERTIFICATE_VARIABLE, identity.certificate(),
                WorkerPodLayout.REST_CA_VARIABLE, identity.certificate()));
    process =
        pod.directory(root.toFile())
            .redirectErrorStream(true)
            .redirectOutput(at("/log").toFile())
            .start();
  }

  void awaitReady() {
    await()
        .atMost(PATIENCE)
        .failFast(() -> assertThat(process.isAlive()).withFailMessage(this::log).isTrue())
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(() -> get(healthPort, WorkerPodLayout.READY_PATH).equals("ready\n"));
  }

  Path at(String absolute) {
    return root.resolve(absolute.substring(1));
  }

  /** As the kubelet does, all at once. */
  void mount(String file, String content) throws IOException {
    Files.createDirectories(at(file).getParent());
    Files.move(Files.writeString(at("/next"), content), at(file), StandardCopyOption.ATOMIC_MOVE);
  }

  String log() {
    try {
      return Files.readString(at("/log"));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  String get(int port, String path) throws IOException, InterruptedException {
    return send(http, HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path)));
  }

  JsonNode get(String path) throws IOException, InterruptedException {
    return JSON.readTree(send(http, rest(path)));
  }

  String getAs(SelfSigned other, String path) throws IOException, InterruptedException {
    return send(client(other.clientOf(identity)), rest(path));
  }

  JsonNode put(String path, Object body) throws IOException, InterruptedException {
    return JSON.readTree(
        send(
            http,
            rest(path)
                .header("Content-Type", "application/json")
                .PUT(HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body)))));
  }

  JsonNode post(String path) throws IOException, InterruptedException {
    return JSON.readTree(send(http, rest(path).POST(HttpRequest.BodyPublishers.noBody())));
  }

  @Override
  public void close() throws InterruptedException {
    process.destroyForcibly().waitFor();
  }

  private HttpRequest.Builder rest(String path) {
    return HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + restPort + path));
  }

  private static HttpClient client(SSLContext tls) {
    return HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).sslContext(tls).build();
  }

  private static String send(HttpClient client, HttpRequest.Builder request)
      throws IOException, InterruptedException {
    return client
        .send(request.timeout(PATIENCE).build(), HttpResponse.BodyHandlers.ofString())
        .body();
  }
}
