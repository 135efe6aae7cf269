package dev.castellan.operator.connector;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.core.connector.ConnectorConfig;
import dev.castellan.core.connector.ObservedConnector;
import dev.castellan.core.connector.ObservedConnector.Instance;
import dev.castellan.core.connector.SinkOffsets;
import dev.castellan.crds.connector.KafkaConnectorSpec.State;
import dev.castellan.operator.kafka.connect.ConnectClient;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/** The calls of Connect's REST API that concern connectors. Each may throw ConnectApiException. */
record ConnectorClient(ConnectClient rest) {
  /** For calls that run a plugin's code, which may log in to a database. */
  private static final Duration PLUGIN_TIMEOUT = Duration.ofSeconds(60);

  /** Every connector, by name. */
  Map<String, ObservedConnector> list() {
    // Asked for both at once, Connect leaves out a connector that has no status yet.
    JsonNode infos = rest.get("/connectors?expand=info");
    Map<String, ObservedConnector> connectors = new TreeMap<>();
    if (!infos.isEmpty()) {
      JsonNode statuses = rest.get("/connectors?expand=status");
      infos.forEachEntry(
          (name, one) ->
              connectors.put(
                  name, observed(name, one.path("info"), statuses.path(name).path("status"))));
    }
    return connectors;
  }

  private ObservedConnector observed(String name, JsonNode info, JsonNode status) {
    Map<String, String> config = new TreeMap<>();
    info.path("config").forEachEntry((key, value) -> config.put(key, value.asText()));
    return new ObservedConnector(
        config,
        info.path("type").asText("unknown"),
        instance(status.path("connector")),
        status
            .path("tasks")
            .valueStream()
            .map(ConnectorClient::instance)
            .sorted(Comparator.comparingInt(Instance::id))
            .toList(),
        activeTopics(name));
  }

  private static Instance instance(JsonNode status) {
    return new Instance(
        status.path("id").asInt(),
        status.path("state").asText(ObservedConnector.UNASSIGNED),
        status.path("worker_id").asText(""),
        status.path("trace").asText(""));
  }

  private Set<String> activeTopics(String name) {
    return rest.get(path(name) + "/topics")
        .path(name)
        .path("topics")
        .valueStream()
        .map(JsonNode::asText)
        .collect(Collectors.toSet());
  }

  /** What is wrong with each setting that Connect or the plugin refuses. */
  Map<String, String> validate(Map<String, String> config) {
    String plugin = encode(Objects.requireNonNull(config.get(ConnectorConfig.CLASS)));
    JsonNode result =
        slow().send("PUT", "/connector-plugins/" + plugin + "/config/validate", config);
    Map<String, String> errors = new TreeMap<>();
    for (JsonNode setting : result.path("configs")) {
      JsonNode value = setting.path("value");
      value
          .path("errors")
          .valueStream()
          .map(JsonNode::asText)
          .distinct()
          .forEach(
              error -> errors.merge(value.path("name").asText(), error, (a, b) -> a + " " + b));
    }
    return errors;
  }

  void create(String name, Map<String, String> config, State state) {
    slow()
        .send(
            "POST",
            "/connectors",
            Map.of("name", name, "config", config, "initial_state", state.name()));
  }

  void update(String name, Map<String, String> config) {
    slow().send("PUT", path(name) + "/config", config);
  }

  void setState(String name, State state) {
    String verb =
        switch (state) {
          case RUNNING -> "/resume";
          case PAUSED -> "/pause";
          case STOPPED -> "/stop";
        };
    rest.send("PUT", path(name) + verb, null);
  }

  void restart(String name, boolean onlyFailed) {
    rest.send("POST", path(name) + "/restart?includeTasks=true&onlyFailed=" + onlyFailed, null);
  }

  void resetActiveTopics(String name) {
    rest.send("PUT", path(name) + "/topics/reset", null);
  }

  JsonNode offsets(String name) {
    return slow().get(path(name) + "/offsets").path("offsets");
  }

  Map<TopicPartition, Long> sinkOffsets(String name) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    for (JsonNode one : offsets(name)) {
      JsonNode offset = one.at("/offset/kafka_offset");
      if (offset.isNumber()) {
        offsets.put(
            new TopicPartition(
                one.at("/partition/kafka_topic").asText(),
                one.at("/partition/kafka_partition").asInt()),
            offset.asLong());
      }
    }
    return offsets;
  }

  void setSinkOffsets(String name, List<SinkOffsets.Offset> offsets) {
    List<?> body =
        offsets.stream()
            .map(
                one ->
                    Map.of(
                        "partition",
                        Map.of("kafka_topic", one.topic(), "kafka_partition", one.partition()),
                        "offset",
                        Map.of("kafka_offset", one.offset())))
            .toList();
    slow().send("PATCH", path(name) + "/offsets", Map.of("offsets", body));
  }

  void resetOffsets(String name) {
    slow().send("DELETE", path(name) + "/offsets", null);
  }

  void delete(String name) {
    rest.send("DELETE", path(name), null);
  }

  private ConnectClient slow() {
    return rest.withTimeout(PLUGIN_TIMEOUT);
  }

  private static String path(String name) {
    return "/connectors/" + encode(name);
  }

  private static String encode(String segment) {
    return URLEncoder.encode(segment, StandardCharsets.UTF_8).replace("+", "%20");
  }
}
