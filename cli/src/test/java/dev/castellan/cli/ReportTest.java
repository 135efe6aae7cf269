package dev.castellan.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The archive, from an API server that serves logs, as only one with a kubelet would. Whatever
 * report.yaml holds that must stay out has PLANTED in it.
 */
class ReportTest {
  private static final String PLANTED = "PLANTED";

  @TempDir private Path directory;
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private volatile Predicate<String> forbidden = request -> false;
  private volatile Predicate<String> unanswered = request -> false;
  private JsonNode served;
  private HttpServer api;
  private Laptop laptop;
  private Path file;

  @BeforeEach
  void start() throws IOException {
    served = new YAMLMapper().readTree(getClass().getResource("/report.yaml"));
    api = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    api.createContext("/", this::answer);
    api.start();
    laptop = Laptop.of(directory, "http://127.0.0.1:" + api.getAddress().getPort());
    file = directory.resolve("report.zip");
  }

  @AfterEach
  void stop() {
    api.stop(0);
  }

  @Test
  void theArchiveHoldsNoPasswordKeyOrRecord() throws IOException {
    laptop.run("report --file " + file).out(0);

    assertThat(served.toString().split(PLANTED)).hasSizeGreaterThan(40);
    Map<String, String> files = unzip();
    assertThat(files).hasSizeGreaterThan(10);
    files.forEach((name, text) -> assertThat(text).as(name).doesNotContain(PLANTED, "987654"));
    assertThat(requests).noneMatch(request -> request.matches(".*(secrets|configmaps).*"));
  }

  @Test
  void theArchiveKeepsWhatExplainsAFault() throws IOException {
    JsonNode written = laptop.run("report -o json --file " + file).json(0);

    Map<String, String> files = unzip();
    assertThat(written.get("files").findValuesAsText("name"))
        .containsExactlyElementsOf(files.keySet());
    assertThat(files.get("versions.json")).contains("v1.34.3", "operator:0.2.0", "4.4.0");
    assertThat(files.get("resources/kafkaclusters.json"))
        .contains("\"log.retention.hours\" : 72", "castellan.dev/paused\" : \"true", "s3.example");
    assertThat(files.get("resources/kafkaconnectors.json"))
        .contains("\"topics\" : \"orders\"", "\"batch.size\" : 500", "\"secretKey\" : \"password\"")
        .contains("Task 0 failed: ConnectException, caused by DataException: [hidden]");
    assertThat(files.get("resources/events.json"))
        .contains("Back-off restarting", "Restarted")
        .doesNotContain("someone-elses");
    assertThat(files.get("logs/kafka/main-nodes-0/kafka.log"))
        .contains(
            "INFO  [BrokerServer id=0] Transition from STARTING to STARTED", "num.io.threads = 8");
    assertThat(files.get("logs/kafka/main-nodes-0/kafka.previous.log"))
        .contains(
            "/var/lib/kafka/data/orders2030/0",
            "No space left on device",
            "at kafka.log.LogManager.flush(LogManager.scala:1)");
    assertThat(files.get("logs/kafka/cdc-connect-0/connect.log"))
        .contains("Joined group at generation 3")
        .contains("ERROR [hidden] (org.apache.kafka.connect.runtime.WorkerTask)")
        .contains("Caused by: org.postgresql.util.PSQLException: [hidden]\n\tat org.postgresql");
    assertThat(files.get("logs/castellan/castellan-1/operator.log")).contains("Created the topic");
    assertThat(files.get("missing.txt"))
        .contains("main-nodes-0/sidecar.log", "main-nodes-0/backup.log")
        .hasLineCount(2);
  }

  @Test
  void whatIsForbiddenOrLateIsNamedAndTheRestIsWritten() throws IOException {
    forbidden = request -> request.contains("kafkausers") || request.startsWith("/api/v1/pods");
    unanswered = request -> request.contains("previous=true");

    assertThat(laptop.run("report --timeout 3s --file " + file).out(0))
        .contains("Missing: kafkausers: No permission", "--operator-namespace")
        .contains("kafka.previous.log: No answer within 3s", "Wrote " + file);
    assertThat(unzip()).containsKeys("resources/pods.json", "logs/kafka/main-nodes-0/kafka.log");
  }

  @Test
  void noFileIsOverwrittenAndAnEmptyReportIsAnError() throws IOException {
    forbidden = request -> true;
    assertThat(laptop.run("report --file " + file).error()).contains("No permission");
    assertThat(file).doesNotExist();

    Files.writeString(file, "mine");
    assertThat(laptop.run("report --file " + file).error()).contains("exists");
    assertThat(file).hasContent("mine");
    assertThat(laptop.run("report --limit 0").error()).contains("--limit must be at least 1");
  }

  private void answer(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    String request = path + "?" + exchange.getRequestURI().getQuery();
    requests.add(request);
    if (unanswered.test(request)) {
      return;
    }
    String key =
        path.endsWith("/log")
            ? request.replaceFirst(".*container=(\\w+).*", "$1")
                + (request.contains("previous=true") ? ".previous.log" : ".log")
            : path.equals("/api/v1/pods") ? "operator" : path.replaceFirst(".*/", "");
    JsonNode content = served.path(key);
    String body = content.isMissingNode() ? "{\"items\": []}" : content.toString();
    byte[] bytes = (content.isTextual() ? content.asText() : body).getBytes(UTF_8);
    try (exchange) {
      if (forbidden.test(request)) {
        exchange.sendResponseHeaders(403, -1);
      } else {
        exchange.sendResponseHeaders(200, bytes.length);
        exchange.getResponseBody().write(bytes);
      }
    }
  }

  private Map<String, String> unzip() throws IOException {
    Map<String, String> files = new TreeMap<>();
    try (ZipFile zip = new ZipFile(file.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        files.put(entry.getName(), new String(zip.getInputStream(entry).readAllBytes(), UTF_8));
      }
    }
    return files;
  }
}
