package dev.castellan.cli.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.castellan.core.settings.Spelling;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * Checks a manifest against its CRD's schema, as the API server would, apart from the CEL rules.
 */
final class Schema {
  private static final Map<String, JsonNode> BY_KIND = new ConcurrentHashMap<>();
  private static final Map<String, String> NOUNS =
      Map.of(
          "object", "a map",
          "array", "a list",
          "string", "text",
          "integer", "a whole number",
          "number", "a number",
          "boolean", "true or false");

  private final List<String> problems = new ArrayList<>();

  private Schema() {}

  /** Messages that start with the field's path. */
  static List<String> problems(Manifest manifest) {
    Schema schema = new Schema();
    ObjectNode content =
        manifest.content().deepCopy().without(List.of("apiVersion", "kind", "metadata", "status"));
    schema.check("", content, BY_KIND.computeIfAbsent(manifest.kind(), Schema::load));
    return schema.problems;
  }

  private static JsonNode load(String kind) {
    String name = "/crds/" + kind.toLowerCase(Locale.ROOT) + "s.yaml";
    try (InputStream crd = Objects.requireNonNull(Schema.class.getResourceAsStream(name), name)) {
      return new YAMLMapper().readTree(crd).at("/spec/versions/0/schema/openAPIV3Schema");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void check(String path, JsonNode value, JsonNode schema) {
    String type = schema.path("type").asText();
    if (schema.path("x-kubernetes-int-or-string").asBoolean()
        && !value.isTextual()
        && !value.isIntegralNumber()) {
      problems.add("%s is %s, but must be text or a whole number.".formatted(path, show(value)));
    } else if (!hasType(value, type)) {
      problems.add(
          "%s is %s, but must be %s.%s"
              .formatted(path, show(value), NOUNS.get(type), hint(value, type)));
    } else if (value.isObject()) {
      fields(path, value, schema);
      bounds(
          path + " has " + value.size() + " keys",
          value.size(),
          schema,
          "minProperties",
          "maxProperties");
    } else if (value.isArray()) {
      for (int i = 0; i < value.size(); i++) {
        check(path + "[" + i + "]", value.get(i), schema.path("items"));
      }
      bounds(
          path + " has " + value.size() + " items", value.size(), schema, "minItems", "maxItems");
    } else if (value.isNumber()) {
      bounds(path + " is " + value, value.asDouble(), schema, "minimum", "maximum");
    } else if (value.isTextual()) {
      text(path, value, schema);
    }
  }

  private void fields(String path, JsonNode object, JsonNode schema) {
    String prefix = path.isEmpty() ? "" : path + ".";
    JsonNode known = schema.path("properties");
    boolean open =
        !schema.has("properties")
            || schema.path("x-kubernetes-preserve-unknown-fields").asBoolean();
    for (Map.Entry<String, JsonNode> field : object.properties()) {
      String name = field.getKey();
      if (!known.has(name) && !open) {
        List<String> names = known.properties().stream().map(Map.Entry::getKey).toList();
        String hint = Spelling.hint(name, names);
        problems.add(
            prefix
                + name
                + " is not a field."
                + (hint.isEmpty() ? " Remove it, or check its indentation." : hint));
      } else if (!field.getValue().isNull()) {
        check(
            prefix + name,
            field.getValue(),
            known.has(name) ? known.get(name) : schema.path("additionalProperties"));
      }
    }
    for (JsonNode required : schema.path("required")) {
      if (!object.hasNonNull(required.asText())) {
        problems.add(prefix + required.asText() + " is missing. Add it.");
      }
    }
  }

  private void text(String path, JsonNode value, JsonNode schema) {
    String text = value.asText();
    bounds(
        path + " has " + text.length() + " characters",
        text.length(),
        schema,
        "minLength",
        "maxLength");
    List<String> choices = schema.path("enum").valueStream().map(JsonNode::asText).toList();
    if (!choices.isEmpty() && !choices.contains(text)) {
      problems.add(
          "%s is %s, but must be one of %s."
              .formatted(path, show(value), String.join(", ", choices)));
    }
    if (schema.has("pattern")
        && !Pattern.compile(schema.get("pattern").asText()).matcher(text).find()) {
      problems.add(
          "%s is %s, but must match %s."
              .formatted(path, show(value), schema.get("pattern").asText()));
    }
  }

  private void bounds(String fact, double amount, JsonNode schema, String least, String most) {
    if (schema.has(least) && amount < schema.get(least).asDouble()) {
      problems.add(fact + ", but the least allowed is " + schema.get(least).asLong() + ".");
    }
    if (schema.has(most) && amount > schema.get(most).asDouble()) {
      problems.add(fact + ", but the most allowed is " + schema.get(most).asLong() + ".");
    }
  }

  private static boolean hasType(JsonNode value, String type) {
    return switch (type) {
      case "object" -> value.isObject();
      case "array" -> value.isArray();
      case "string" -> value.isTextual();
      case "integer" -> value.isIntegralNumber();
      case "number" -> value.isNumber();
      case "boolean" -> value.isBoolean();
      default -> true;
    };
  }

  private static String hint(JsonNode value, String type) {
    if (type.equals("string") && value.isValueNode()) {
      return " Put it in quotes.";
    }
    return value.isTextual() && hasType(Scalars.of(value.asText()), type)
        ? " Remove the quotes."
        : "";
  }

  private static String show(JsonNode value) {
    String text = value.toString();
    return text.length() > 60 ? text.substring(0, 60) + "..." : text;
  }
}
