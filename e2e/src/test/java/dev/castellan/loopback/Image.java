package dev.castellan.loopback;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** An archive that `e2e/cluster load` has unpacked. */
record Image(Path root, List<String> entrypoint, List<String> arguments, List<String> environment) {
  /** A process takes these from the machine that it runs on. */
  private static final Set<String> SYSTEM =
      Set.of("bin", "dev", "etc", "lib", "lib64", "sbin", "tmp", "usr");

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
            config.path("Cmd").valueStream().map(JsonNode::asText).toList(),
            config.path("Env").valueStream().map(JsonNode::asText).toList()));
  }

  /** The words that start a container of this image. */
  List<String> command(Container container) {
    boolean own = !container.getCommand().isEmpty();
    List<String> command = new ArrayList<>(own ? container.getCommand() : entrypoint);
    command.addAll(own || !container.getArgs().isEmpty() ? container.getArgs() : arguments);
    return command;
  }

  /** What is at the top of the image, besides the operating system. */
  List<String> ownEntries() {
    return Disk.list(root).stream()
        .map(entry -> entry.getFileName().toString())
        .filter(name -> !SYSTEM.contains(name))
        .toList();
  }
}
