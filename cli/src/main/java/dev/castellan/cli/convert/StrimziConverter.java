package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.cli.manifest.Manifest;
import dev.castellan.core.settings.Globs;
import dev.castellan.core.topic.TopicNames;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopicSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Converts Strimzi's KafkaTopics and KafkaUsers, and reports every field that has no counterpart.
 */
public final class StrimziConverter {
  private static final String GROUP = "kafka.strimzi.io";
  private static final String CLUSTER_LABEL = "strimzi.io/cluster";
  private static final Set<String> VERSIONS = Set.of(GROUP + "/v1", GROUP + "/v1beta2");
  private static final List<String> INTERNAL = List.of("__*", "strimzi.cruisecontrol.*");
  private static final List<String> BOOKKEEPING =
      List.of(
          CLUSTER_LABEL, "strimzi.io/managed", "kubectl.kubernetes.io/last-applied-configuration");

  /** A copy of these would make Helm or Argo CD claim the new resource, and prune it. */
  private static final List<String> TOOL_METADATA =
      List.of(
          "strimzi.io/*",
          "meta.helm.sh/*",
          "argocd.argoproj.io/tracking-id",
          "kustomize.toolkit.fluxcd.io/name*",
          "app.kubernetes.io/instance",
          "app.kubernetes.io/managed-by");

  private final @Nullable ClusterRef cluster;
  private final @Nullable String namespace;
  private final List<String> ignore;
  private final Conversion conversion = Conversion.empty();
  private final Map<String, Manifest> byTopic = new HashMap<>();

  /**
   * A converter for one set of files.
   *
   * @param cluster null keeps the name in each resource's strimzi.io/cluster label
   * @param namespace null keeps each resource's own
   * @param ignore globs of the topics to skip
   */
  public StrimziConverter(
      @Nullable ClusterRef cluster, @Nullable String namespace, List<String> ignore) {
    this.cluster = cluster;
    this.namespace = namespace;
    this.ignore = new ArrayList<>(ignore);
  }

  public Conversion convert(List<Manifest> manifests) {
    for (Manifest manifest : manifests) {
      if (manifest.is(KafkaCluster.class)) {
        manifest.at("/spec/topics/ignore").forEach(glob -> ignore.add(glob.asText()));
      }
    }
    for (Manifest source : manifests) {
      if (source.group().equals(GROUP)) {
        convert(source, text -> conversion.notes().add(source.warning(text).text()));
      }
    }
    return conversion;
  }

  private void convert(Manifest source, Consumer<String> note) {
    boolean topic = source.kind().equals("KafkaTopic");
    if (!VERSIONS.contains(source.apiVersion()) || !topic && !source.kind().equals("KafkaUser")) {
      note.accept("Skipped: only KafkaTopic and KafkaUser, in v1 or v1beta2, are converted.");
      return;
    }
    ObjectNode rest =
        source.content().path("spec") instanceof ObjectNode spec
            ? spec.deepCopy()
            : JsonNodeFactory.instance.objectNode();
    String from = source.namespace("");
    String label = source.at("/metadata/labels").path(CLUSTER_LABEL).asText();
    ObjectNode target =
        Conversion.skeleton(
            source.kind(),
            source.name(),
            namespace != null || from.isEmpty() ? namespace : from,
            cluster != null || label.isEmpty() ? cluster : new ClusterRef(label, null));
    boolean converted =
        topic
            ? topic(source, rest, target, note)
            : new StrimziUserConverter(source.name(), target.withObjectProperty("spec"), note)
                .convert(rest);
    if (converted) {
      copyMetadata(source, "labels", target, note);
      copyMetadata(source, "annotations", target, note);
      leftOver("spec", rest, note);
      conversion.manifests().add(target);
    }
  }

  private boolean topic(
      Manifest source, ObjectNode rest, ObjectNode target, Consumer<String> note) {
    JsonNode declared = rest.remove("topicName");
    String name =
        declared != null && !declared.isNull()
            ? declared.asText()
            : source.at("/status/topicName").asText(source.name());
    String scope =
        target.at("/spec/cluster/name").asText() + "/" + target.at("/metadata/namespace").asText();
    String skip = whySkipped(source, name, scope);
    if (skip != null) {
      note.accept("Skipped: " + skip);
      return false;
    }
    ObjectNode spec = target.withObjectProperty("spec").put("topicName", name);
    count(rest, "partitions", spec, "partitions", KafkaTopicSpec.MAX_PARTITIONS);
    count(rest, "replicas", spec, "replicationFactor", Short.MAX_VALUE);
    if (rest.get("config") instanceof ObjectNode config) {
      rest.remove("config");
      if (!config.isEmpty()) {
        spec.set("config", config);
      }
    }
    spec.put("deletionPolicy", "Retain");
    TopicManifests.dropRefusedSettings(target, note);
    List<String> problems = TopicManifests.problems(target);
    problems.forEach(problem -> note.accept("Skipped: " + problem));
    if (!source.at("/status/conditions").valueStream().allMatch(StrimziConverter::isReady)) {
      note.accept(
          "status is not plainly Ready, so Kafka may differ from this spec. Run plan before you apply it.");
    }
    return problems.isEmpty();
  }

  private static boolean isReady(JsonNode condition) {
    return condition.path("type").asText().equals("Ready")
        && condition.path("status").asText().equals("True");
  }

  private @Nullable String whySkipped(Manifest source, String topic, String scope) {
    if (TopicNames.isInternal(topic) || Globs.anyMatches(INTERNAL, topic)) {
      return topic + " is an internal topic.";
    }
    if (Globs.anyMatches(ignore, topic)) {
      return topic + " is ignored.";
    }
    if (source.at("/metadata/annotations").path("strimzi.io/managed").asText().equals("false")) {
      return "Strimzi does not manage it, so Kafka may differ from this spec. Take it from the live cluster with import.";
    }
    Manifest first = byTopic.putIfAbsent(scope + "/" + topic, source);
    return first == null ? null : topic + " is already described at " + first.place() + ".";
  }

  private static void count(
      ObjectNode from, String field, ObjectNode to, String newField, int most) {
    int count = from.path(field).asInt();
    if (count >= 1 && count <= most && from.path(field).asText().equals(Integer.toString(count))) {
      from.remove(field);
      to.put(newField, count);
    }
  }

  private static void copyMetadata(
      Manifest source, String field, ObjectNode target, Consumer<String> note) {
    for (Map.Entry<String, JsonNode> entry :
        source.content().path("metadata").path(field).properties()) {
      String key =
          entry.getKey().equals("strimzi.io/pause-reconciliation")
              ? Annotations.PAUSED
              : entry.getKey();
      if (BOOKKEEPING.contains(key)) {
        continue;
      }
      if (Globs.anyMatches(TOOL_METADATA, key)) {
        note.accept(
            "metadata.%s.%s is not carried over: it belongs to the tool that set it."
                .formatted(field, key));
      } else {
        target
            .withObjectProperty("metadata")
            .withObjectProperty(field)
            .put(key, entry.getValue().asText());
      }
    }
  }

  /** Reports whatever the conversion did not take out of the source. */
  static void leftOver(String path, JsonNode rest, Consumer<String> note) {
    if (rest.isObject()) {
      rest.properties()
          .forEach(field -> leftOver(path + "." + field.getKey(), field.getValue(), note));
    } else if (!rest.isNull()) {
      note.accept(path + " is not carried over: Castellan has no such field or value.");
    }
  }
}
