package dev.castellan.loopback;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** An archive that `e2e/cluster load` has unpacked. */
record Image(Path root, List<String> entrypoint, List<String> environment) {
  static Optional<Image> find(Path state, String name) {
    Path folder = state.resolve("images").resolve(name.replaceAll("[/:]", "_"));
    if (!Files.isDirectory(folder)) {
      return Optional.empty();
    }
    JsonNode config =
        Serialization.unmarshal(Disk.read(folder.resolve("config.json")), JsonNode.class)
            .path("config");
    return Optional.of(
        new Image(
            folder.resolve("root"),
            config.path("Entrypoint").valueStream().map(JsonNode::asText).toList(),
            config.path("Env").valueStream().map(JsonNode::asText).toList()));
  }
}
