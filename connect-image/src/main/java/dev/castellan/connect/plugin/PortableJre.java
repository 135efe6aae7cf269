package dev.castellan.connect.plugin;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import dev.castellan.core.connect.pod.WorkerPodLayout;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Copies this JRE with its C libraries and the installer, so that they run in any other image. A
 * plugin's image then needs no shell, and Kubernetes no image volumes.
 */
final class PortableJre {
  private static final Pattern LIBRARY = Pattern.compile("/\\S+\\.so(\\.\\d+)*$");

  private PortableJre() {}

  static void copyTo(Path tools) throws IOException {
    Path home = Path.of(System.getProperty("java.home")).toRealPath();
    Path jre = tools.resolve("jre");
    copy(home.resolve("bin/java"), jre.resolve("bin/java"));
    try (Stream<Path> files = Files.walk(home.resolve("lib"), FileVisitOption.FOLLOW_LINKS)) {
      for (Path file : files.filter(Files::isRegularFile).filter(Files::isReadable).toList()) {
        copy(file, jre.resolve(home.relativize(file)));
      }
    }
    for (Path library : mappedLibraries()) {
      if (library.getFileName().toString().startsWith("ld-")) {
        copy(library, tools.resolve(WorkerPodLayout.TOOLS_LOADER));
      } else if (!library.startsWith(home)) {
        for (Path name : namesOf(library)) {
          copy(library, tools.resolve("lib").resolve(name.getFileName()));
        }
      }
    }
    Path jar =
        Path.of(
            URI.create(
                PortableJre.class.getProtectionDomain().getCodeSource().getLocation().toString()));
    copy(jar, tools.resolve("classpath/installer.jar"));
  }

  private static List<Path> mappedLibraries() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .map(LIBRARY::matcher)
        .filter(Matcher::find)
        .map(found -> Path.of(found.group()))
        .distinct()
        .toList();
  }

  /** A library is asked for by its major version, which is often a link to the mapped file. */
  private static List<Path> namesOf(Path library) throws IOException {
    List<Path> names = new ArrayList<>();
    try (Stream<Path> siblings = Files.list(library.getParent())) {
      for (Path sibling : siblings.filter(Files::exists).toList()) {
        if (Files.isSameFile(sibling, library)) {
          names.add(sibling);
        }
      }
    }
    return names;
  }

  private static void copy(Path from, Path to) throws IOException {
    Files.createDirectories(to.getParent());
    Files.copy(from, to, REPLACE_EXISTING);
  }
}
