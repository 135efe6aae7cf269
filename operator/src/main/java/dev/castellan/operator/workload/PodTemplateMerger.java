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
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lays a user's pod template over the operator's, much as {@code kubectl patch} would: objects
 * merge, containers, volumes and the like merge by name, and other lists are replaced. {@code
 * $patch: delete} removes a field or a named item. So does null, which {@code kubectl apply} drops.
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

  /**
   * One of the operator's containers in a merged pod.
   *
   * @throws SpecRefusedException if the user's template removed it
   */
  public static Container container(@Nullable PodSpec pod, String name, String field) {
    return Stream.ofNullable(pod)
        .flatMap(spec -> spec.getContainers().stream())
        .filter(container -> name.equals(container.getName()))
        .findFirst()
        .orElseThrow(
            () ->
                new SpecRefusedException(
                    "%s removes the container %s. Remove single fields of it instead."
                        .formatted(field, name)));
  }

  private static JsonNode merge(String field, JsonNode ours, JsonNode theirs) {
    if (theirs.isObject()) {
      ObjectNode object = ours instanceof ObjectNode own ? own : STRICT.createObjectNode();
      for (Map.Entry<String, JsonNode> entry : theirs.properties()) {
        if (isRemoval(entry.getValue())) {
          object.remove(entry.getKey());
        } else {
          object.set(
              entry.getKey(), merge(entry.getKey(), object.path(entry.getKey()), entry.getValue()));
        }
      }
      return object;
    }
    return theirs.isArray() ? mergeList(MERGE_KEYS.get(field), ours, theirs) : theirs;
  }

  private static ArrayNode mergeList(@Nullable String key, JsonNode ours, JsonNode theirs) {
    boolean byKey = key != null && ours.isArray();
    ArrayNode list = byKey ? (ArrayNode) ours : STRICT.createArrayNode();
    for (JsonNode item : theirs) {
      OptionalInt same =
          IntStream.range(0, list.size())
              .filter(i -> byKey && item.has(key) && item.get(key).equals(list.get(i).get(key)))
              .findFirst();
      if (isRemoval(item)) {
        same.ifPresent(list::remove);
      } else {
        same.ifPresentOrElse(
            i -> list.set(i, merge("", list.get(i), item)),
            () -> list.add(merge("", STRICT.missingNode(), item)));
      }
    }
    return list;
  }

  private static boolean isRemoval(JsonNode value) {
    return value.isNull() || "delete".equals(value.path("$patch").textValue());
  }
}
