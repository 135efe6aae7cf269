package dev.castellan.cli.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.crds.Api;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Comparator;
import java.util.Map;

/**
 * One resource in a file.
 *
 * @param lines the line of each field, by a path such as {@code spec.pools[0].name}; "" is the
 *     resource
 */
public record Manifest(String file, ObjectNode content, Map<String, Integer> lines) {
  /**
   * The plugin's one reader of resources. It always names the type that it wants, so the hundreds
   * of classes of Kubernetes' own kinds need not be loaded at every start.
   */
  public static final KubernetesSerialization JSON =
      new KubernetesSerialization(new ObjectMapper(), false);

  /** The value at a JSON pointer; a missing node if there is none. */
  public JsonNode at(String pointer) {
    return content.at(pointer);
  }

  public String apiVersion() {
    return content.path("apiVersion").asText("");
  }

  public String group() {
    String apiVersion = apiVersion();
    int slash = apiVersion.indexOf('/');
    return slash < 0 ? apiVersion : apiVersion.substring(0, slash);
  }

  public String kind() {
    return content.path("kind").asText("");
  }

  public String name() {
    return content.path("metadata").path("name").asText("");
  }

  public String namespace(String whenAbsent) {
    String namespace = content.path("metadata").path("namespace").asText("");
    return namespace.isEmpty() ? whenAbsent : namespace;
  }

  /** Whether this is a resource of Castellan's of that type. */
  public boolean is(Class<? extends HasMetadata> type) {
    return kind().equals(type.getSimpleName()) && group().equals(Api.GROUP);
  }

  /** The resource, for a manifest that has passed its schema. */
  public <R extends HasMetadata> R as(Class<R> type) {
    return resource(content, type);
  }

  /** The same for content that comes from no file. */
  public static <R extends HasMetadata> R resource(ObjectNode content, Class<R> type) {
    return JSON.convertValue(content.deepCopy().without("status"), type);
  }

  public String place() {
    return file + ":" + lineOf("");
  }

  /** An error at the field that the message starts with. */
  public LintFinding error(String message) {
    return new LintFinding(
        LintFinding.ERROR, file, lineOf(message), kind() + "/" + name(), message);
  }

  /** A warning at the field that the message starts with. */
  public LintFinding warning(String message) {
    return new LintFinding(
        LintFinding.WARNING, file, lineOf(message), kind() + "/" + name(), message);
  }

  /** The line of the longest path that starts the message, so a missing field gets its parent's. */
  private int lineOf(String message) {
    String dotted = message.replaceFirst("^(spec\\.(?:config|logging))\\[([^]]*)]", "$1.$2");
    return lines.entrySet().stream()
        .filter(field -> dotted.startsWith(field.getKey()))
        .max(Comparator.comparingInt(field -> field.getKey().length()))
        .map(Map.Entry::getValue)
        .orElse(1);
  }
}
