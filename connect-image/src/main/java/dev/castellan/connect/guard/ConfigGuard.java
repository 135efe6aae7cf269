package dev.castellan.connect.guard;

import dev.castellan.core.connect.pod.ConnectorConfigRules;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.connect.runtime.ConnectorConfig;
import org.apache.kafka.connect.runtime.SinkConnectorConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns a config as it is stored into the one that a connector or task gets.
 *
 * @param workerTopics those of the workers' config, offsets and status
 */
record ConfigGuard(ConnectorSecrets secrets, WorkerFileRule files, List<String> workerTopics) {
  private static final Logger LOG = LoggerFactory.getLogger(ConfigGuard.class);
  private static final String CHECK = "castellan-topic-check";

  Map<String, String> resolve(Map<String, String> stored) {
    Map<String, String> resolved = new HashMap<>(stored);
    resolved.replaceAll((key, value) -> value == null ? null : secrets.resolve(value));
    return resolved;
  }

  /** Why each refused setting is refused. */
  SortedMap<String, String> problems(Map<String, String> resolved) {
    SortedMap<String, String> problems = new TreeMap<>();
    resolved.forEach(
        (key, value) ->
            Optional.ofNullable(value)
                .flatMap(text -> problem(key, text))
                .ifPresent(problem -> problems.put(key, problem)));
    return problems;
  }

  /** Checks again, since a Secret or the deleted topics may have changed after the validation. */
  Map<String, String> toRun(Map<String, String> stored) {
    Map<String, String> config = resolve(stored);
    problems(config)
        .forEach(
            (key, problem) -> {
              LOG.error("Refused {} of {}: {}", key, stored.get("name"), problem);
              config.put(key, "[refused]");
            });
    // A task's config may be a copy of the connector's, with these additions.
    String others = Optional.ofNullable(config.get(ConnectorConfig.TRANSFORMS_CONFIG)).orElse("");
    config.put(
        ConnectorConfig.TRANSFORMS_CONFIG,
        Stream.concat(
                Arrays.stream(others.split(","))
                    .map(String::strip)
                    .filter(alias -> !alias.isEmpty() && !alias.equals(CHECK)),
                Stream.of(CHECK))
            .collect(Collectors.joining(",")));
    String prefix = ConnectorConfig.TRANSFORMS_CONFIG + "." + CHECK + ".";
    config.keySet().removeIf(key -> key.startsWith(prefix));
    config.put(prefix + "type", SourceTopicCheck.class.getName());
    config.put(prefix + SourceTopicCheck.WORKER_TOPICS, String.join(",", workerTopics));
    if (String.valueOf(config.get(ConnectorConfig.CONNECTOR_CLASS_CONFIG)).contains("Mirror")) {
      config.put("forwarding.admin.class", MirrorAdmin.class.getName());
    }
    return config;
  }

  private Optional<String> problem(String key, String value) {
    if (ConnectorSecrets.hasPlaceholder(value)) {
      return Optional.of("The Secret's value has not reached this worker yet.");
    }
    if (key.equals(SinkConnectorConfig.DLQ_TOPIC_NAME_CONFIG)
        && workerTopics.contains(value.strip())) {
      return Optional.of(SourceTopicCheck.workersOwn(value));
    }
    // Connect creates these two by itself.
    if ((key.equals(SinkConnectorConfig.DLQ_TOPIC_NAME_CONFIG)
            || key.equals("offsets.storage.topic"))
        && DeletedTopics.MOUNTED.contains(value.strip())) {
      return Optional.of(DeletedTopics.refusal(value));
    }
    return ConnectorConfigRules.problem(key, value)
        .or(
            () ->
                Optional.of(
                        "This names a file or directory of the worker. A connector may use those below /mnt, where spec.podTemplate can mount a volume, and /tmp.")
                    .filter(any -> files.refuses(key, value)));
  }
}
