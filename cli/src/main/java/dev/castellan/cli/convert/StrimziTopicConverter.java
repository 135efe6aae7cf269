package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.core.settings.Globs;
import dev.castellan.core.topic.TopicNames;
import dev.castellan.crds.topic.KafkaTopicSpec;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Converts one of Strimzi's KafkaTopics, so that deleting the result leaves the topic. */
final class StrimziTopicConverter {
  private static final List<String> INTERNAL = List.of("__*", "strimzi.cruisecontrol.*");

  private StrimziTopicConverter() {}

  static void convert(StrimziResource source, StrimziSetup setup, List<String> ignore) {
    StrimziField from = source.spec();
    String name =
        from.get("topicName").text(source.manifest.at("/status/topicName").asText(source.name()));
    ObjectNode target = setup.start(source);
    Optional<String> skip = whySkipped(source, name, ignore).or(() -> heldBy(setup, target, name));
    if (skip.isPresent()) {
      source.skip(ConversionNote.Kind.LEFT_OUT, "Skipped: " + skip.get());
      return;
    }
    ObjectNode spec = target.withObjectProperty("spec").put("topicName", name);
    count(from.get("partitions"), spec, "partitions", KafkaTopicSpec.MAX_PARTITIONS);
    count(from.get("replicas"), spec, "replicationFactor", Short.MAX_VALUE);
    StrimziSettings.of(from.get("config"))
        .forEach((key, value) -> spec.withObjectProperty("config").set(key, value.take()));
    spec.put("deletionPolicy", "Retain");
    TopicManifests.dropRefusedSettings(
        target,
        text ->
            source.note(
                text.startsWith("spec.config.message.format.version")
                    ? ConversionNote.Kind.LEFT_OUT
                    : ConversionNote.Kind.AFFECTS_CLIENTS,
                text));
    if (setup.joinsAnother(source, "Kafka")) {
      source
          .metadata()
          .changed(
              "by its namespace and its label strimzi.io/cluster it was no topic of the Kafka in the files. Its settings now apply there.");
    }
    if (!conditions(source).allMatch(StrimziTopicConverter::isReady)) {
      source.note(
          ConversionNote.Kind.CHANGED,
          "status is not plainly Ready, so Kafka may differ from this spec. Run plan before you apply it.");
    }
  }

  private static Stream<JsonNode> conditions(StrimziResource source) {
    return source.manifest.at("/status/conditions").valueStream();
  }

  private static boolean isReady(JsonNode condition) {
    return condition.path("type").asText().equals("Ready")
        && condition.path("status").asText().equals("True");
  }

  private static Optional<String> whySkipped(
      StrimziResource source, String topic, List<String> ignore) {
    if (TopicNames.isInternal(topic) || Globs.anyMatches(INTERNAL, topic)) {
      return Optional.of(topic + " is an internal topic.");
    }
    if (Globs.anyMatches(ignore, topic)) {
      return Optional.of(topic + " is ignored.");
    }
    if (source.annotation("strimzi.io/managed").equals("false")) {
      return Optional.of(
          "Strimzi does not manage it, so Kafka may differ from this spec. Take it from the live cluster with import.");
    }
    if (conditions(source)
        .anyMatch(one -> one.path("reason").asText().equals("ResourceConflict"))) {
      return Optional.of("its status says that another resource manages " + topic + ".");
    }
    return Optional.empty();
  }

  /** A KafkaConnect makes the KafkaTopics of its workers' topics itself. */
  private static Optional<String> heldBy(StrimziSetup setup, ObjectNode target, String topic) {
    return setup.sources().stream()
        .filter(source -> source.is("KafkaConnect") || source.is("KafkaMirrorMaker2"))
        .flatMap(source -> source.targets.stream().limit(1))
        .filter(connect -> connect.at("/spec/cluster").equals(target.at("/spec/cluster")))
        .filter(
            connect ->
                connect.at("/spec/offsetStorageTopic").asText().equals(topic)
                    || Stream.of("-connect-configs", "-connect-status")
                        .anyMatch(end -> topic.equals(connect.at("/metadata/name").asText() + end)))
        .findFirst()
        .map(
            connect ->
                "the KafkaConnect %s makes the KafkaTopic for %s."
                    .formatted(connect.at("/metadata/name").asText(), topic));
  }

  private static void count(StrimziField field, ObjectNode spec, String name, int most) {
    if (field.peek().matches("[1-9]\\d{0,8}") && Integer.parseInt(field.peek()) <= most) {
      field.copyNumberTo(spec, name);
    }
  }
}
