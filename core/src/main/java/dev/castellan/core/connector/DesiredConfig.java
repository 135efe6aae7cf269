package dev.castellan.core.connector;

import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.connector.KafkaConnectorStatus.ConfigError;
import java.util.List;
import java.util.Map;

/** The config that a connector should have, or why there is none to give to Connect. */
public sealed interface DesiredConfig {
  /** Every worker can resolve its placeholders. Connect has yet to validate it. */
  record Complete(Map<String, String> config) implements DesiredConfig {}

  record Invalid(List<ConfigError> errors) implements DesiredConfig {}

  /** A Secret or the plugin is missing, or has not reached the workers. */
  record Waiting(ReadyCondition condition) implements DesiredConfig {}
}
