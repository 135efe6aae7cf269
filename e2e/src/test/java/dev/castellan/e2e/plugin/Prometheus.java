package dev.castellan.e2e.plugin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Debian's Prometheus on the node's loopback, scraping what the chart's PodMonitors select. */
final class Prometheus implements AutoCloseable {
  private static final String ADDRESS = "127.0.0.1:19090";
  private static final ObjectMapper YAML = new YAMLMapper();

  private final HttpClient http = HttpClient.newHttpClient();
  private final Process process;

  Prometheus(Path directory) throws IOException {
    ObjectNode config = YAML.createObjectNode();
    config.putObject("global").put("scrape_interval", "3s");
    rendered("PodMonitor")
        .forEach(monitor -> config.withArrayProperty("scrape_configs").add(job(monitor)));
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

  /** The chart's monitoring objects of one kind. */
  static List<JsonNode> rendered(String kind) throws IOException {
    String yaml =
        Command.run(
            "helm",
            "template",
            "castellan",
            "helm/castellan",
            "--namespace",
            Castellan.NAMESPACE,
            "--show-only",
            "templates/monitoring.yaml",
            "--set",
            "monitoring.podMonitor=true,monitoring.rules=true,monitoring.dashboard=true");
    return YAML.readerFor(JsonNode.class).<JsonNode>readValues(yaml).readAll().stream()
        .filter(object -> object.path("kind").asText().equals(kind))
        .toList();
  }

  /** The values that a query has now. */
  List<Double> query(String expression) throws IOException, InterruptedException {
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
