package dev.castellan.core.connector;

import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A connector as Kafka Connect has it. A trace may quote a secret.
 *
 * @param config with its placeholders
 * @param type source, sink or unknown
 * @param instance the connector itself, which hands out the work to its tasks
 * @param activeTopics those that its tasks have used since Connect's list was last reset
 */
public record ObservedConnector(
    Map<String, String> config,
    String type,
    Instance instance,
    List<Instance> tasks,
    Set<String> activeTopics) {
  public static final String UNASSIGNED = "UNASSIGNED";
  static final String RUNNING = "RUNNING";
  static final String PAUSED = "PAUSED";
  static final String STOPPED = "STOPPED";
  static final String FAILED = "FAILED";

  /**
   * The connector or one of its tasks, on a worker.
   *
   * @param id a task's number
   * @param worker its host and port; empty if it has none
   * @param trace empty unless it has failed
   */
  public record Instance(int id, String state, String worker, String trace) {
    public boolean running() {
      return state.equals(RUNNING);
    }

    public boolean failed() {
      return state.equals(FAILED);
    }
  }

  public boolean hasFailure() {
    return instance.failed() || tasks.stream().anyMatch(Instance::failed);
  }

  /** Its tasks have committed their offsets and gone. */
  boolean isStopped() {
    return instance.state().equals(STOPPED) && tasks.isEmpty();
  }

  /** A sink's consumer group. */
  String group() {
    return config.getOrDefault(
        ConnectorConfig.GROUP_ID, "connect-" + config.get(ConnectorConfig.NAME));
  }

  boolean isSink() {
    return type.equals(ConnectorConfig.SINK);
  }
}
