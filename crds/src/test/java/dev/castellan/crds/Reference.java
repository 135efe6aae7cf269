package dev.castellan.crds;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Writes the reference page from the CRDs, so that it says what kubectl explain says. */
final class Reference {
  private final StringBuilder page =
      new StringBuilder(
          """
      # Resource reference

      All kinds are in `castellan.dev/v1`. This page is generated from the types in `crds`; `kubectl explain` shows the same text.
      """);

  void add(JsonNode definition) {
    JsonNode schema = Definitions.schema(definition);
    page.append(
        "\n## %s\n\n%s\n"
            .formatted(
                definition.at("/spec/names/kind").asText(), schema.path("description").asText()));
    for (String part : List.of("spec", "status")) {
      page.append("\n| Field | Type | Meaning |\n|---|---|---|\n");
      rows(part, schema.at("/properties/" + part));
    }
  }

  private void rows(String path, JsonNode schema) {
    Set<String> required =
        schema.path("required").valueStream().map(JsonNode::asText).collect(Collectors.toSet());
    schema
        .path("properties")
        .forEachEntry(
            (name, field) -> {
              // Kubernetes' own types have no text here; its reference describes their fields.
              if (!field.has("description")) {
                return;
              }
              String fieldPath = path + "." + name;
              page.append(
                  "| `%s` | %s%s | %s |\n"
                      .formatted(
                          fieldPath,
                          type(field),
                          required.contains(name) ? ", required" : "",
                          field
                              .get("description")
                              .asText()
                              .replace("|", "\\|")
                              .replace("<", "&lt;")));
              rows(fieldPath, field);
              rows(fieldPath + "[]", field.path("items"));
            });
  }

  private static String type(JsonNode field) {
    if (field.has("enum")) {
      return field
          .get("enum")
          .valueStream()
          .map(value -> "`" + value.asText() + "`")
          .collect(Collectors.joining(" or "));
    }
    if (field.has("items")) {
      return "list of " + type(field.get("items"));
    }
    return field.has("additionalProperties")
        ? "map"
        : field.path("type").asText("string or integer");
  }

  @Override
  public String toString() {
    return page.toString();
  }
}
