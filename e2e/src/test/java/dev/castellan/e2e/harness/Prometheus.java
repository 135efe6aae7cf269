package dev.castellan.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Debian's Prometheus on the node's loopback, scraping what the chart's PodMonitors select. */
public final class Prometheus implements AutoCloseable {
  private static final String ADDRESS = "127.0.0.1:19090";
  private static final ObjectMapper YAML = new YAMLMapper();

  private final HttpClient http = HttpClient.newHttpClient();
  private final Process process;

  /**
   * @param templates the chart's files with the PodMonitors
   */
  public Prometheus(Path directory, String... templates) throws IOException {
    ObjectNode config = YAML.createObjectNode();
    config.putObject("global").put("scrape_interval", "3s");
    for (String template : templates) {
      rendered(template, "PodMonitor")
          .forEach(monitor -> config.withArrayProperty("scrape_configs").add(job(monitor)));
    }
    Path file =
        Files.writeString(directory.resolve("prometheus.yaml"), YAML.writeValueAsString(config));
    process =
        new ProcessBuilder(
                "prometheus",
                "--config.file=" + file,
                "--storage.tsdb.path=" + directory.resolve("data"),
                "--web.listen-address=" + ADDRESS,
                "--log.level=error")
            .inheritIO()
            .start();
  }

  /** The objects of one kind in one of the chart's files. */
  private static List<JsonNode> rendered(String template, String kind) throws IOException {
    String yaml =
        Command.run(
            "helm",
            "template",
            "castellan",
            "helm/castellan",
            "--namespace",
            Castellan.NAMESPACE,
            "--show-only",
            "templates/" + template,
            "--set",
            "monitoring.podMonitor=true,monitoring.rules=true,monitoring.dashboard=true");
    return YAML.readerFor(JsonNode.class).<JsonNode>readValues(yaml).readAll().stream()
        .filter(object -> object.path("kind").asText().equals(kind))
        .toList();
  }

  /** Runs promtool's tests, which must cover every alert of the template. */
  public static void assertAlertsPass(String template, String tests) throws IOException {
    Command.run("promtool", "test", "rules", tests);
    assertThat(YAML.readTree(new File(tests)).findValuesAsText("alertname"))
        .hasSameElementsAs(rendered(template, "PrometheusRule").get(0).findValuesAsText("alert"));
  }

  /** Every query of a template's alerts and dashboard, with the dashboard's variables filled in. */
  public static List<String> queries(String template, Map<String, String> variables)
      throws IOException {
    List<String> queries = new ArrayList<>();
    // An alert returns data only while it fires, so its threshold is taken off.
    for (String rule : rendered(template, "PrometheusRule").get(0).findValuesAsText("expr")) {
      queries.add(rule.replaceFirst("^absent", "").replaceFirst(" (==|<|>) [^)]*$", ""));
    }
    JsonNode dashboard =
        new ObjectMapper()
            .readTree(
                rendered(template, "ConfigMap").get(0).path("data").elements().next().asText());
    queries.addAll(dashboard.findValuesAsText("expr"));
    dashboard.findValuesAsText("query").stream()
        .filter(query -> query.startsWith("label_values"))
        .forEach(
            query ->
                queries.add(
                    query.replaceFirst("label_values\\((.*), (\\w+)\\)", "count by ($2) ($1)")));
    variables.forEach(
        (name, value) -> queries.replaceAll(query -> query.replace("$" + name, value)));
    queries.replaceAll(query -> query.replace("$__rate_interval", "5m"));
    return queries;
  }

  /** Waits until each query has returned data. */
  public void awaitData(List<String> queries) {
    List<String> open = new ArrayList<>(queries);
    Wait.until("data for every query")
        .atMost(Duration.ofSeconds(90))
        .pollInterval(Duration.ofSeconds(2))
        .untilAsserted(
            () -> {
              for (String query : List.copyOf(open)) {
                if (!query(query).isEmpty()) {
                  open.remove(query);
                }
              }
              assertThat(open).as("queries with no data").isEmpty();
            });
  }

  /** The values that a query has now. */
  public List<Double> query(String expression) throws IOException, InterruptedException {
    URI uri =
        URI.create(
            "http://"
                + ADDRESS
                + "/api/v1/query?query="
                + URLEncoder.encode(expression, StandardCharsets.UTF_8));
    JsonNode answer =
        new ObjectMapper()
            .readTree(
                http.send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString())
                    .body());
    return answer
        .at("/data/result")
        .valueStream()
        .map(series -> series.at("/value/1").asDouble(Double.NaN))
        .filter(value -> !value.isNaN())
        .toList();
  }

  @Override
  public void close() throws InterruptedException {
    process.destroy();
    process.waitFor();
  }

  /** What the Prometheus Operator makes of a PodMonitor, for the fields that ours use. */
  private static ObjectNode job(JsonNode monitor) {
    JsonNode endpoint = monitor.at("/spec/podMetricsEndpoints/0");
    ObjectNode job =
        YAML.createObjectNode()
            .put("job_name", monitor.at("/metadata/name").asText())
            .put("honor_labels", endpoint.path("honorLabels").asBoolean());
    for (JsonNode relabeling : endpoint.path("relabelings")) {
      ObjectNode rule = job.withArrayProperty("relabel_configs").addObject();
      relabeling
          .properties()
          .forEach(field -> rule.set(field.getKey().replace("Label", "_label"), field.getValue()));
    }
    Map<String, String> selector =
        monitor
            .at("/spec/selector/matchLabels")
            .propertyStream()
            .collect(Collectors.toMap(Map.Entry::getKey, label -> label.getValue().asText()));
    for (Pod pod :
        Kubernetes.CLIENT.pods().inAnyNamespace().withLabels(selector).list().getItems()) {
      int port =
          pod.getSpec().getContainers().get(0).getPorts().stream()
              .filter(named -> endpoint.path("port").asText().equals(named.getName()))
              .findFirst()
              .orElseThrow()
              .getContainerPort();
      ObjectNode target = job.withArrayProperty("static_configs").addObject();
      target.putArray("targets").add(pod.getStatus().getPodIP() + ":" + port);
      ObjectNode labels =
          target
              .putObject("labels")
              .put("namespace", pod.getMetadata().getNamespace())
              .put("pod", pod.getMetadata().getName());
      pod.getMetadata()
          .getLabels()
          .forEach(
              (key, value) ->
                  labels.put("__meta_kubernetes_pod_label_" + key.replaceAll("\\W", "_"), value));
    }
    return job;
  }
}
