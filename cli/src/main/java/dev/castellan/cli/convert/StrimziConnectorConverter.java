package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Converts a KafkaConnector, or one of a KafkaMirrorMaker2's connectors. */
final class StrimziConnectorConverter {
  /** A value that is all one placeholder: the provider, the path if any, and the key. */
  private static final Pattern PLACEHOLDER =
      Pattern.compile("\\$\\{(\\w+):(?:([^:}]*):)?([^:}]+)}");

  private static final Set<String> OWN_FIELDS = Set.of("name", "connector.class", "tasks.max");

  private final ObjectNode spec;
  private final Optional<StrimziResource> workers;

  private StrimziConnectorConverter(ObjectNode spec, Optional<StrimziResource> workers) {
    this.spec = spec;
    this.workers = workers;
  }

  static void convert(StrimziResource source, StrimziSetup setup) {
    Optional<StrimziResource> workers =
        setup.find("KafkaConnect", source.owner(), source.namespace());
    ObjectNode target =
        StrimziSetup.add(
            source, "KafkaConnector", source.name(), setup.namespaceBeside(source, workers), null);
    ObjectNode spec = target.withObjectProperty("spec");
    if (!source.owner().isEmpty()) {
      spec.put("connect", source.owner());
    }
    source.spec().get("class").copyTo(spec, "class");
    settings(source.spec(), workers, setup, target);
    if (setup.joinsAnother(source, "KafkaConnect")) {
      spec.put("state", "stopped");
      source.note(
          ConversionNote.Kind.AFFECTS_CLIENTS,
          "metadata: it is stopped, since by its namespace and its label strimzi.io/cluster it ran on no KafkaConnect in the files.");
    } else if (workers
        .filter(found -> !found.annotation(StrimziConnectConverter.USES_RESOURCES).equals("true"))
        .isPresent()) {
      spec.put("state", "stopped");
      source.spec().changed("it is stopped, since its KafkaConnect did not run KafkaConnectors.");
    }
  }

  /** Adds the tasks, state and config. A connector that lacks one of its settings must not run. */
  static void settings(
      StrimziField from, Optional<StrimziResource> workers, StrimziSetup setup, ObjectNode target) {
    ObjectNode spec = target.withObjectProperty("spec");
    from.get("tasksMax").copyNumberTo(spec, "tasksMax");
    if (from.get("pause").text().equals("true")) {
      spec.put("state", "paused");
    }
    from.get("state").copyTo(spec, "state");
    StrimziField config = from.get("config");
    StrimziSettings.of(config).forEach(new StrimziConnectorConverter(spec, workers)::setting);
    config.entries().forEach((key, value) -> redirect(key, value, setup, spec));
    OutputCheck.removeRefusedSettings(target)
        .forEach(
            (key, why) -> {
              if (key.equals("errors.tolerance")) {
                // Without it, a task fails where it would have dropped a record.
                config.get(key).unsupported(why);
                return;
              }
              spec.put("state", "stopped");
              from.source()
                  .note(
                      ConversionNote.Kind.AFFECTS_CLIENTS,
                      config.get(key).path()
                          + " is not carried over, so the connector is stopped: "
                          + why);
            });
  }

  /**
   * Points a connector's own Kafka client, such as that of Debezium's schema history, at the new
   * cluster, and has it trust that cluster's CA.
   */
  static void redirect(String key, StrimziField value, StrimziSetup setup, ObjectNode spec) {
    StrimziService service = StrimziService.in(value, setup).orElse(null);
    if (service == null || key.contains(".override.") || !spec.path("config").has(key)) {
      return;
    }
    JsonNode listener = service.listener().orElse(null);
    if (listener == null) {
      value.changed("it still names Strimzi's Kafka. Change it if that one moves too.");
      return;
    }
    spec.withObjectProperty("config").put(key, service.newAddress(setup));
    value.changed("it names the new cluster.");
    boolean trusts = !listener.path("tls").asBoolean() || listener.has("certificateSecret");
    for (JsonNode entry : spec.path("configFrom")) {
      String secret = service.newCaSecret(entry.path("secret").asText());
      if (!secret.equals(entry.path("secret").asText())
          && entry.path("secretKey").asText().equals("ca.crt")) {
        ((ObjectNode) entry).put("secret", secret);
        trusts = true;
      }
    }
    if (!trusts) {
      value
          .source()
          .note(
              ConversionNote.Kind.AFFECTS_CLIENTS,
              value.path() + ": make the client that uses it trust the new cluster's CA.");
    }
  }

  static void fromSecret(ObjectNode spec, String key, String secret, String secretKey) {
    spec.withArrayProperty("configFrom")
        .addObject()
        .put("key", key)
        .put("secret", secret)
        .put("secretKey", secretKey);
  }

  private void setting(String key, StrimziField value) {
    if (OWN_FIELDS.contains(key)) {
      value.leaveOut("the resource's own field decides.");
      return;
    }
    JsonNode copy = value.take();
    Matcher placeholder = PLACEHOLDER.matcher(value.peek());
    if (placeholder.matches() && resolve(key, value, placeholder)) {
      return;
    }
    ObjectNode config = spec.withObjectProperty("config");
    if (copy.isTextual()) {
      config.put(
          key,
          copy.asText()
              .replace(StrimziPodConverter.OLD_MOUNTS, StrimziPodConverter.MOUNTS)
              .replace("io.strimzi.kafka.connect.mirror.", "org.apache.kafka.connect.mirror."));
    } else {
      config.set(key, copy);
    }
  }

  /** Names the Secret that a config provider would read; false if the files do not show one. */
  private boolean resolve(String key, StrimziField value, Matcher placeholder) {
    String path = Objects.requireNonNullElse(placeholder.group(2), "");
    String entry = placeholder.group(3);
    String provider =
        workers
            .map(
                found ->
                    found
                        .spec()
                        .get("config", "config.providers." + placeholder.group(1) + ".class")
                        .peek())
            .filter(name -> !name.isEmpty())
            .orElse(placeholder.group(1))
            .replaceFirst(".*\\.", "")
            .toLowerCase(Locale.ROOT);
    if (provider.matches("(kubernetes)?secret.*") && !path.isEmpty()) {
      String secret = path.replaceFirst(".*/", "");
      fromSecret(spec, key, secret, entry);
      value.changed(
          "it comes from the Secret " + secret + ", which must be in the connector's namespace.");
      return true;
    }
    JsonNode pod =
        workers
            .flatMap(found -> found.targets.stream().findFirst())
            .map(connect -> connect.at("/spec/podTemplate/spec"))
            .orElse(MissingNode.getInstance());
    if (provider.startsWith("env")) {
      JsonNode variable = named(pod.at("/containers/0/env"), entry);
      JsonNode reference = variable.at("/valueFrom/secretKeyRef");
      if (variable.has("value")) {
        spec.withObjectProperty("config").set(key, variable.get("value"));
      } else if (reference.isObject()) {
        fromSecret(spec, key, reference.path("name").asText(), reference.path("key").asText());
      }
      return variable.has("value") || reference.isObject();
    }
    String secret =
        mountedSecret(
            pod, path.replace(StrimziPodConverter.OLD_MOUNTS, StrimziPodConverter.MOUNTS));
    if (secret.isEmpty() || !provider.matches("(file|dir).*")) {
      return false;
    }
    fromSecret(spec, key, secret, entry);
    if (provider.startsWith("file")) {
      value.changed(
          "a properties file cannot be read. Add its entry %s to the Secret %s as a key of its own; the connector waits for that."
              .formatted(entry, secret));
    }
    return true;
  }

  private static String mountedSecret(JsonNode pod, String path) {
    return pod.at("/containers/0/volumeMounts")
        .valueStream()
        .filter(
            mount ->
                (path + "/").startsWith(mount.path("mountPath").asText().replaceFirst("/?$", "/")))
        .map(mount -> named(pod.path("volumes"), mount.path("name").asText()))
        .map(volume -> volume.at("/secret/secretName").asText())
        .findFirst()
        .orElse("");
  }

  private static JsonNode named(JsonNode list, String name) {
    return list.valueStream()
        .filter(item -> item.path("name").asText().equals(name))
        .findFirst()
        .orElse(MissingNode.getInstance());
  }
}
