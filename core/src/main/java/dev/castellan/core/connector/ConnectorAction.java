package dev.castellan.core.connector;

import dev.castellan.crds.connector.KafkaConnectorSpec.State;
import java.util.List;
import java.util.Map;

/** The next thing to do for a connector. */
public sealed interface ConnectorAction {
  /** Has Connect validate the config, and then create or update the connector. */
  record Apply(Map<String, String> config) implements ConnectorAction {}

  record SetState(State state) implements ConnectorAction {}

  /** Puts back the saved offsets that a stopped sink's group has lost, then sets the state. */
  record StartSink(String group, State state) implements ConnectorAction {}

  record SaveOffsets(String group) implements ConnectorAction {}

  record RestartFailed(String cause) implements ConnectorAction {}

  /** Replaces the producers that still know these deleted topics, and would wait for them. */
  record RestartWithoutTopics(List<String> topics) implements ConnectorAction {}

  record ResetOffsets(String request) implements ConnectorAction {}

  record RefuseReset(String request, String cause) implements ConnectorAction {}

  /** Removes the connector from Connect, which keeps its offsets. */
  record Delete() implements ConnectorAction {}

  /** Removes the finalizer. */
  record Release() implements ConnectorAction {}
}
