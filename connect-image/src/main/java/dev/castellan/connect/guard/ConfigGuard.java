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
import org.apache.kafka.connect.runtime.TaskConfig;

/**
 * Turns a config as it is stored into the one that a connector or task gets.
 *
 * @param workerTopics those of the workers' config, offsets and status
 */
record ConfigGuard(
    ConnectorSecrets secrets,
    WorkerFileRule files,
    MirrorTarget mirrorTarget,
    List<String> workerTopics) {

  private static final String CHECK = "castellan-topic-check";

  /** The settings that name a topic which Connect creates and writes by itself. */
  private static final List<String> CREATED_TOPICS =
      List.of(SinkConnectorConfig.DLQ_TOPIC_NAME_CONFIG, "offsets.storage.topic");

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
    resolved.keySet().stream()
        .filter(key -> MirrorTarget.redirectsLogin(resolved, key))
        .forEach(
            key ->
                problems.put(
                    key,
                    "This would change where or how the worker's own login is used. Set it under source.cluster, or name the target in target.cluster.bootstrap.servers."));
    return problems;
  }

  /**
   * Checks again, since a Secret or the deleted topics may have changed after the validation. An
   * exception here would end the worker, so a refused config is made one that Connect cannot start.
   */
  Map<String, String> toRun(Map<String, String> stored) {
    Map<String, String> config = resolve(stored);
    SortedMap<String, String> problems = problems(config);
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
    if (MirrorTarget.isMirror(config)) {
      mirrorTarget.addLogin(config);
      // Its own consumers do not have the worker's settings, and would create a deleted topic
      // again.
      config.put("source.consumer.allow.auto.create.topics", "false");
      config.put("target.consumer.allow.auto.create.topics", "false");
      config.put("forwarding.admin.class", MirrorAdmin.class.getName());
    }
    if (!problems.isEmpty()) {
      String refusal =
          problems.entrySet().stream()
              .map(problem -> problem.getKey() + ": " + problem.getValue())
              .collect(Collectors.joining(" "));
      config.keySet().removeAll(problems.keySet());
      config.put(prefix + SourceTopicCheck.REFUSAL, refusal);
      config.replace(TaskConfig.TASK_CLASS_CONFIG, refusal);
    }
    return config;
  }

  private Optional<String> problem(String key, String value) {
    if (ConnectorSecrets.hasPlaceholder(value)) {
      return Optional.of("The Secret's value has not reached this worker yet.");
    }
    if (CREATED_TOPICS.contains(key)) {
      String topic = value.strip();
      if (workerTopics.contains(topic)) {
        return Optional.of(SourceTopicCheck.workersOwn(topic));
      }
      if (DeletedTopics.MOUNTED.contains(topic)) {
        return Optional.of(DeletedTopics.refusal(topic));
      }
    }
    return ConnectorConfigRules.problem(key, value)
        .or(
            () ->
                Optional.of(
                        "This names a file or directory of the worker. A connector may use those below /mnt, where spec.podTemplate can mount a volume, and /tmp.")
                    .filter(any -> files.refuses(key, value)));
  }
}
