package dev.castellan.cli.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Finds the kustomizations that decide what Strimzi's resources look like once applied. */
final class Kustomizations {
  /** By directory: the paths that it takes resources from. */
  private final Map<Path, List<Path>> inputs = new TreeMap<>();

  private final List<Path> resourceFiles = new ArrayList<>();

  static boolean isOne(Path file) {
    return file.endsWith("kustomization.yaml") || file.endsWith("kustomization.yml");
  }

  void add(Path file, String text) {
    Path directory = file.resolveSibling("").normalize();
    ManifestFiles read = new ManifestFiles(new ArrayList<>(), new ArrayList<>());
    read.add(file.toString(), text, root -> YamlDocument.manifests(file.toString(), root));
    inputs.put(
        directory,
        read.manifests().stream()
            .flatMap(own -> Stream.of("/resources", "/bases", "/components").map(own::at))
            .flatMap(JsonNode::valueStream)
            .map(JsonNode::asText)
            .filter(input -> !input.contains(":"))
            .map(input -> absolute(directory.resolve(input)))
            .toList());
  }

  void addResourceFile(Path file) {
    resourceFiles.add(absolute(file));
  }

  /** The directories to render. With no resource in sight, any may bring some from elsewhere. */
  List<Path> outermost() {
    List<Path> found = new ArrayList<>();
    List<Path> reached = new ArrayList<>(resourceFiles);
    for (int known = -1; known < found.size(); ) {
      known = found.size();
      for (Path directory : inputs.keySet()) {
        if (!found.contains(directory)
            && (resourceFiles.isEmpty()
                || resourceFiles.stream().anyMatch(file -> file.startsWith(absolute(directory)))
                || reached.stream().anyMatch(path -> takes(directory, path)))) {
          found.add(directory);
          reached.add(absolute(directory));
        }
      }
    }
    return found.stream()
        .filter(inner -> found.stream().noneMatch(outer -> takes(outer, absolute(inner))))
        .sorted()
        .map(directory -> directory.toString().isEmpty() ? Path.of(".") : directory)
        .toList();
  }

  private boolean takes(Path directory, Path input) {
    return inputs.getOrDefault(directory, List.of()).contains(input);
  }

  private static Path absolute(Path path) {
    return path.toAbsolutePath().normalize();
  }
}
