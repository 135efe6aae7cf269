package dev.castellan.connect.guard;

import dev.castellan.core.connect.pod.ConnectorConfigRules;
import dev.castellan.core.connect.pod.WorkerPodLayout;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the worker's own files in a setting. Any setting of any connector may be a path, and many
 * paths are on other machines, so it goes by what exists here and not by the setting's name.
 */
final class WorkerFileRule {
  private static final Pattern SEPARATORS = Pattern.compile("[\\s,;:=&?\"'()<>|]+");
  private static final Pattern GLOB = Pattern.compile("[^/]*[*\\[{].*");
  private static final Pattern PATH_KEY =
      Pattern.compile("(?i).*(path|dir|directory|folder|location|file|uri|glob)s?");

  /** For the volumes that a podTemplate adds, and for a connector's own files. */
  private static final List<Path> OPEN = List.of(Path.of("/mnt"), Path.of("/tmp"));

  private final Path root;

  /** Refused even where no file is yet. */
  private final List<Path> closed;

  WorkerFileRule(Path root) {
    this.root = root;
    closed =
        Stream.of(
                WorkerPodLayout.SECRETS_DIR,
                WorkerPodLayout.PRIVATE_DIR,
                WorkerPodLayout.PLUGINS_DIR,
                "/proc")
            .flatMap(path -> Stream.of(Path.of(path), root.resolve(path.substring(1))))
            .toList();
  }

  boolean refuses(String key, String value) {
    try {
      // Elsewhere, a lone slash is a delimiter and "etc" is a word.
      if (PATH_KEY.matcher(key).matches() && !value.isBlank()) {
        Path whole = resolve(value.strip());
        if (closed.stream().anyMatch(path -> path.startsWith(whole))) {
          return true;
        }
      }
    } catch (InvalidPathException noPath) {
      // Its parts may still be paths.
    }
    return SEPARATORS
        .splitAsStream(ConnectorConfigRules.decoded(value))
        .filter(word -> word.contains("/"))
        .anyMatch(this::isWorkersFile);
  }

  private boolean isWorkersFile(String word) {
    Path path;
    try {
      path = resolve(word);
    } catch (InvalidPathException noPath) {
      return false;
    }
    // Two slashes start a URL's host.
    boolean host = word.matches("//[^/].*");
    return closed.stream().anyMatch(path::startsWith)
        || (!host
            && path.getNameCount() > 0
            && OPEN.stream().noneMatch(path::startsWith)
            && Files.exists(path)
            && !path.equals(root));
  }

  /** A pattern stands for the directory in which it starts. */
  private Path resolve(String word) {
    return root.resolve(GLOB.matcher(word).replaceFirst("")).normalize();
  }
}
