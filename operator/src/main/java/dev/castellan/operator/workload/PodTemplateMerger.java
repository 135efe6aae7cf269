package dev.castellan.operator.workload;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.core.cluster.SpecRefusedException;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Lays a user's pod template over the operator's, much as {@code kubectl patch} would: objects
 * merge, containers, volumes and the like merge by name, and other lists are replaced.
 */
public final class PodTemplateMerger {
  private static final Map<String, String> MERGE_KEYS =
      Map.ofEntries(
          Map.entry("containers", "name"),
          Map.entry("initContainers", "name"),
          Map.entry("volumes", "name"),
          Map.entry("env", "name"),
          Map.entry("ports", "name"),
          Map.entry("imagePullSecrets", "name"),
          Map.entry("volumeMounts", "mountPath"));

  /**
   * fabric8 keeps unknown fields and the API server drops them, so a typo would do nothing and say
   * nothing.
   */
  private static final ObjectMapper STRICT =
      new ObjectMapper()
          .setAnnotationIntrospector(
              new JacksonAnnotationIntrospector() {
                private static final long serialVersionUID = 1L;

                @Override
                public Boolean hasAnySetter(Annotated member) {
                  return false;
                }
              });

  private PodTemplateMerger() {}

  /**
   * @param field where the spec holds the user's template, for messages
   */
  public static PodTemplateSpec merge(PodTemplateSpec ours, @Nullable Object theirs, String field) {
    if (theirs == null) {
      return ours;
    }
    try {
      return STRICT.treeToValue(
          merge("", STRICT.valueToTree(ours), STRICT.valueToTree(theirs)), PodTemplateSpec.class);
    } catch (JsonProcessingException invalid) {
      String path =
          invalid instanceof JsonMappingException mapping
              ? mapping.getPath().stream()
                  .map(JsonMappingException.Reference::getFieldName)
                  .filter(Objects::nonNull)
                  .map(name -> "." + name)
                  .collect(Collectors.joining())
              : "";
      String problem =
          invalid instanceof UnrecognizedPropertyException
              ? "is no field of a PodTemplateSpec"
              : "has the wrong type";
      throw new SpecRefusedException(
          "%s%s %s. See `kubectl explain podtemplate.template`.".formatted(field, path, problem));
    }
  }

  private static JsonNode merge(String field, JsonNode ours, JsonNode theirs) {
    if (ours instanceof ObjectNode object && theirs.isObject()) {
      for (Map.Entry<String, JsonNode> entry : theirs.properties()) {
        if (entry.getValue().isNull()) {
          object.remove(entry.getKey());
        } else {
          object.set(
              entry.getKey(), merge(entry.getKey(), object.path(entry.getKey()), entry.getValue()));
        }
      }
      return object;
    }
    String key = MERGE_KEYS.get(field);
    if (key != null && ours instanceof ArrayNode list && theirs.isArray()) {
      for (JsonNode item : theirs) {
        IntStream.range(0, list.size())
            .filter(i -> item.has(key) && item.get(key).equals(list.get(i).get(key)))
            .findFirst()
            .ifPresentOrElse(i -> list.set(i, merge("", list.get(i), item)), () -> list.add(item));
      }
      return list;
    }
    return theirs;
  }
}
