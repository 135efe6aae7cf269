package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.cli.manifest.Manifest;
import dev.castellan.cli.manifest.MetadataValidator;
import dev.castellan.core.report.ImportedTopic;
import dev.castellan.core.report.UnmanagedReport;
import dev.castellan.core.topic.TopicValidation;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicSpec;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.zip.CRC32;

/** KafkaTopics that describe topics as they are, so that applying them changes nothing. */
public final class TopicManifests {
  private static final int LONGEST_STEM = 200;

  private TopicManifests() {}

  /** A KafkaTopic with {@code deletionPolicy: Retain} for each topic. */
  public static Conversion of(UnmanagedReport report, String namespace) {
    Conversion conversion = Conversion.empty();
    for (ImportedTopic topic : report.topics()) {
      Consumer<String> note = text -> conversion.notes().add(topic.name() + ": " + text);
      if (topic.replicationFactor() == null) {
        note.accept("spec.replicationFactor is left out, because its partitions differ in it.");
      }
      ObjectNode manifest =
          of(topic, resourceName(topic.name()), namespace, report.cluster(), note);
      manifest.withObjectProperty("spec").put("deletionPolicy", "Retain");
      conversion.manifests().add(manifest);
    }
    return conversion;
  }

  /** One KafkaTopic, with a note for each setting that it leaves out. */
  public static ObjectNode of(
      ImportedTopic topic,
      String name,
      String namespace,
      ClusterRef cluster,
      Consumer<String> note) {
    ObjectNode manifest = Conversion.skeleton("KafkaTopic", name, namespace, cluster);
    ObjectNode spec = manifest.withObjectProperty("spec").put("topicName", topic.name());
    if (topic.partitions() <= KafkaTopicSpec.MAX_PARTITIONS) {
      spec.put("partitions", topic.partitions());
    }
    if (topic.replicationFactor() != null) {
      spec.put("replicationFactor", topic.replicationFactor());
    }
    topic.config().forEach((key, value) -> spec.withObjectProperty("config").put(key, value));
    dropRefusedSettings(manifest, note);
    return manifest;
  }

  /**
   * Castellan leaves a setting that no spec declares alone, so Kafka keeps what is dropped here.
   */
  static void dropRefusedSettings(ObjectNode manifest, Consumer<String> note) {
    if (!(manifest.at("/spec/config") instanceof ObjectNode config)
        || problems(manifest).isEmpty()) {
      return;
    }
    ObjectNode all = config.deepCopy();
    config.removeAll();
    List<String> others = problems(manifest);
    for (Map.Entry<String, JsonNode> setting : all.properties()) {
      config.set(setting.getKey(), setting.getValue());
      problems(manifest).stream()
          .filter(problem -> !others.contains(problem))
          .findFirst()
          .ifPresent(
              problem -> {
                config.remove(setting.getKey());
                note.accept(
                    "spec.config.%s is not carried over, and stays as it is in Kafka. (%s)"
                        .formatted(setting.getKey(), problem));
              });
    }
    if (config.isEmpty()) {
      manifest.withObjectProperty("spec").remove("config");
    }
  }

  static List<String> problems(ObjectNode manifest) {
    return TopicValidation.check(Manifest.resource(manifest, KafkaTopic.class)).problems();
  }

  /**
   * The topic's own name where Kubernetes takes it. Otherwise a checksum keeps Orders and ORDERS
   * apart.
   */
  public static String resourceName(String topic) {
    if (MetadataValidator.isName(topic)) {
      return topic;
    }
    CRC32 checksum = new CRC32();
    checksum.update(topic.getBytes(StandardCharsets.UTF_8));
    String stem =
        topic.substring(0, Math.min(topic.length(), LONGEST_STEM)).toLowerCase(Locale.ROOT);
    return "%s-%08x"
        .formatted(stem, checksum.getValue())
        .replaceAll("[^a-z0-9]+", "-")
        .replaceFirst("^-", "");
  }
}
