package dev.castellan.cli.manifest;

import dev.castellan.core.connect.ConnectValidation;
import dev.castellan.core.connect.pod.ConnectorConfigRules;
import dev.castellan.core.connector.ConnectorValidation;
import dev.castellan.crds.SecretSetting;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connect.KafkaConnectSpec.Plugin;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.connector.KafkaConnectorSpec;
import dev.castellan.crds.connector.KafkaConnectorStatus.ConfigError;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Checks a KafkaConnect or KafkaConnector as the operator and its CRD's CEL rules would. */
final class ConnectSpecValidator {
  private static final String TOLERANCE = "errors.tolerance";

  private ConnectSpecValidator() {}

  static List<String> problems(Manifest manifest) {
    if (manifest.is(KafkaConnect.class)) {
      return problems(manifest.as(KafkaConnect.class));
    }
    KafkaConnector connector = manifest.as(KafkaConnector.class);
    KafkaConnectorSpec spec = connector.getSpec();
    if (spec == null) {
      return List.of("spec is missing. Give spec.class.");
    }
    List<ConfigError> errors = new ArrayList<>(ConnectorValidation.errors(spec));
    if (String.valueOf(spec.settings().get(TOLERANCE)).strip().equalsIgnoreCase("all")
        && isSource(manifest.at("/spec/class").asText(), spec)) {
      errors.add(
          ConnectorValidation.errorAt(spec, TOLERANCE, ConnectorConfigRules.SOURCE_DROPS_RECORDS));
    }
    return errors.stream().map(ConnectorValidation::describe).toList();
  }

  /**
   * Only a worker has the class. But a sink must name its topics, and a source that does says so.
   */
  private static boolean isSource(String className, KafkaConnectorSpec spec) {
    String name = className.replaceFirst(".*\\.", "");
    return !name.contains("Sink")
        && (name.matches(".*Source.*|Mirror(Checkpoint|Heartbeat).*")
            || Stream.concat(
                    spec.settings().keySet().stream(),
                    spec.secretSettings().stream().map(SecretSetting::key))
                .noneMatch(Set.of("topics", "topics.regex")::contains));
  }

  private static List<String> problems(KafkaConnect connect) {
    List<String> problems = new ArrayList<>(ConnectValidation.problems(connect));
    if (!connect.getMetadata().getName().matches("[a-z]([-a-z0-9]{0,42}[a-z0-9])?")) {
      problems.add(
          "metadata.name goes into the names of Services and pods. Use up to 44 lower-case letters, digits and '-', and start with a letter.");
    }
    List<Plugin> plugins = Objects.requireNonNullElse(connect.spec().plugins(), List.of());
    Set<String> names = new HashSet<>();
    for (int index = 0; index < plugins.size(); index++) {
      Plugin plugin = plugins.get(index);
      String field = "spec.plugins[" + index + "]";
      boolean download = plugin.url() != null;
      if (download == (plugin.image() != null) || download != (plugin.sha256() != null)) {
        problems.add(field + " needs either url and sha256, or image.");
      }
      if (download && plugin.path() != null) {
        problems.add(field + ".path is only for an image. Remove it.");
      }
      if (!names.add(plugin.name())) {
        problems.add(field + ".name is that of an earlier plugin. Rename one of them.");
      }
    }
    return problems;
  }
}
