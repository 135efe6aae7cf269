package dev.castellan.cli.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.networknt.schema.AnnotationKeyword;
import com.networknt.schema.JsonMetaSchema;
import com.networknt.schema.JsonNodePath;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import com.networknt.schema.ValidationMessage;
import dev.castellan.core.settings.Spelling;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Checks a manifest against its CRD's schema, as the API server would, apart from the CEL rules.
 */
final class SchemaValidator {
  private static final Map<String, JsonSchema> BY_KIND = new ConcurrentHashMap<>();
  private static final Map<String, String> NOUNS =
      Map.of(
          "object", "a map",
          "array", "a list",
          "string", "text",
          "integer", "a whole number",
          "number", "a number",
          "boolean", "true or false");

  /** OpenAPI 3.0 builds on draft 4. Kubernetes' own keywords are passed over without a warning. */
  private static final JsonSchemaFactory SCHEMAS =
      JsonSchemaFactory.getInstance(
          SpecVersion.VersionFlag.V4,
          factory ->
              factory.metaSchema(
                  JsonMetaSchema.builder(JsonMetaSchema.getV4())
                      .unknownKeywordFactory((keyword, context) -> new AnnotationKeyword(keyword))
                      .build()));

  private SchemaValidator() {}

  /** Messages that start with the field's path. */
  static List<String> problems(Manifest manifest) {
    JsonSchema schema = BY_KIND.computeIfAbsent(manifest.kind(), SchemaValidator::load);
    ObjectNode content =
        manifest.content().deepCopy().without(List.of("apiVersion", "kind", "metadata", "status"));
    return schema.validate(content).stream()
        // A misspelt name explains a missing field, so it comes first.
        .sorted(Comparator.comparing(error -> error.getType().equals("required")))
        .map(error -> explain(error, schema.getSchemaNode()))
        .filter(Objects::nonNull)
        .toList();
  }

  private static JsonSchema load(String kind) {
    String name = "/crds/" + kind.toLowerCase(Locale.ROOT) + "s.yaml";
    try (InputStream crd =
        Objects.requireNonNull(SchemaValidator.class.getResourceAsStream(name), name)) {
      JsonNode schema =
          new YAMLMapper().readTree(crd).at("/spec/versions/0/schema/openAPIV3Schema");
      toJsonSchema(schema);
      return SCHEMAS.getSchema(schema);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Spells out what Kubernetes implies: no unknown fields, and one check for int-or-string. */
  private static void toJsonSchema(JsonNode node) {
    if (node instanceof ObjectNode schema) {
      if (schema.has("properties")
          && !schema.path("x-kubernetes-preserve-unknown-fields").asBoolean()) {
        schema.put("additionalProperties", false);
      }
      if (schema.path("x-kubernetes-int-or-string").asBoolean()) {
        schema.remove("anyOf");
        schema.putArray("type").add("string").add("integer");
      }
      schema.path("properties").forEach(SchemaValidator::toJsonSchema);
      toJsonSchema(schema.path("items"));
      toJsonSchema(schema.path("additionalProperties"));
    }
  }

  /** Null for an error that the API server would not raise, or that another one covers. */
  private static @Nullable String explain(ValidationMessage error, JsonNode root) {
    JsonNodePath field = error.getInstanceLocation();
    JsonNodePath location = error.getSchemaLocation().getFragment().getParent();
    JsonNode schema = root.at(location.toString());
    JsonNode rule = schema.path(error.getType());
    JsonNode value = error.getInstanceNode();
    String is = path(field) + " is " + show(value);
    if (value.isNull() && field.getElement(-1) instanceof String name) {
      // The API server drops a field that is null.
      JsonNode required = root.at(location.getParent().getParent() + "/required");
      return error.getType().equals("type") && texts(required).contains(name)
          ? missing(field)
          : null;
    }
    return switch (error.getType()) {
      case "required" -> missing(field.append(error.getProperty()));
      case "additionalProperties" -> unknown(field, error.getProperty(), schema);
      case "type" ->
          rule.isArray()
              ? is + ", but must be text or a whole number."
              : is + ", but must be " + NOUNS.get(rule.asText()) + "." + hint(value, rule.asText());
      case "enum" ->
          value.isTextual()
              ? is + ", but must be one of " + String.join(", ", texts(rule)) + "."
              : null;
      case "pattern" -> is + ", but must match " + rule.asText() + ".";
      case "minimum", "maximum" -> is + limit(error, rule);
      case "minLength", "maxLength" ->
          path(field) + " has " + value.asText().length() + " characters" + limit(error, rule);
      case "minItems", "maxItems" ->
          path(field) + " has " + value.size() + " items" + limit(error, rule);
      case "minProperties", "maxProperties" ->
          path(field) + " has " + value.size() + " keys" + limit(error, rule);
      default -> path(field) + ": " + error.getError() + ".";
    };
  }

  private static String missing(JsonNodePath field) {
    return path(field) + " is missing. Add it.";
  }

  private static String unknown(JsonNodePath parent, String name, JsonNode schema) {
    String hint =
        Spelling.hint(
            name, schema.path("properties").propertyStream().map(Map.Entry::getKey).toList());
    return path(parent.append(name))
        + " is not a field."
        + (hint.isEmpty() ? " Remove it, or check its indentation." : hint);
  }

  private static String limit(ValidationMessage error, JsonNode rule) {
    String end = error.getType().startsWith("min") ? "least" : "most";
    return ", but the " + end + " allowed is " + rule.asLong() + ".";
  }

  private static String hint(JsonNode value, String type) {
    if (type.equals("string") && value.isValueNode()) {
      return " Put it in quotes.";
    }
    return value.isTextual()
            && SCHEMAS
                .getSchema(JsonNodeFactory.instance.objectNode().put("type", type))
                .validate(YamlScalars.of(value.asText()))
                .isEmpty()
        ? " Remove the quotes."
        : "";
  }

  private static String path(JsonNodePath field) {
    return field.toString().replaceFirst("^\\$\\.?", "");
  }

  private static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }

  private static String show(JsonNode value) {
    String text = value.toString();
    return text.length() > 60 ? text.substring(0, 60) + "..." : text;
  }
}
