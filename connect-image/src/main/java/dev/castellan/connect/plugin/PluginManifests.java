package dev.castellan.connect.plugin;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import java.util.zip.ZipFile;

/** Tells whether plugins list their classes for Java's ServiceLoader, as older ones do not. */
public final class PluginManifests {
  private static final String PREFIX = "META-INF/services/org.apache.kafka.connect.";

  private PluginManifests() {}

  public static boolean areInAll(Path plugins) throws IOException {
    try (Stream<Path> directories = Files.list(plugins)) {
      for (Path plugin : directories.toList()) {
        if (!areIn(plugin)) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean areIn(Path plugin) throws IOException {
    for (Path jar : PluginDirectory.jarsIn(plugin)) {
      // Many plugins bundle Connect's own jars, whose manifests say nothing of the plugin.
      if (!jar.getFileName().toString().matches("connect-(runtime|json|transforms|file)-\\d.*")) {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
          if (zip.stream().anyMatch(entry -> entry.getName().startsWith(PREFIX))) {
            return true;
          }
        } catch (IOException damaged) {
          throw new PluginException(jar + " is no jar: " + damaged.getMessage());
        }
      }
    }
    return false;
  }
}
