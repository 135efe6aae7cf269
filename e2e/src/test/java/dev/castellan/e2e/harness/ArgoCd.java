package dev.castellan.e2e.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import org.yaml.snakeyaml.Yaml;

/** The health checks that are shipped for Argo CD. */
public final class ArgoCd {
  private ArgoCd() {}

  /**
   * Runs the kind's check as Argo CD does: in Lua 5.1, with the resource as obj and no string
   * library.
   */
  public static String health(JsonNode resource) throws IOException {
    Map<String, Map<String, String>> patch =
        new Yaml().load(Files.readString(Path.of("manifests/argocd/argocd-cm.yaml")));
    String check =
        patch
            .get("data")
            .get("resource.customizations.health.castellan.dev_" + resource.path("kind").asText());
    String script =
        "obj = %s\nstring = nil\nlocal health = (function()\n%s\nend)()\nprint(health.status .. ' ' .. health.message)"
            .formatted(lua(resource), check);
    return Command.attempt(script, "lua5.1", "-").require();
  }

  private static String lua(JsonNode value) {
    if (value.isArray()) {
      return value.valueStream().map(ArgoCd::lua).collect(Collectors.joining(",", "{", "}"));
    }
    if (value.isObject()) {
      return value
          .propertyStream()
          .map(field -> "['" + field.getKey() + "']=" + lua(field.getValue()))
          .collect(Collectors.joining(",", "{", "}"));
    }
    return value.isTextual()
        ? "[=====[" + value.asText() + "]=====]"
        : value.isNull() ? "nil" : value.toString();
  }
}
