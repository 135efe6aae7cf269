package dev.castellan.connect.plugin;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** One plugin's jars. They are gathered aside, so that a worker finds all of them or none. */
final class PluginDirectory {
  /** For the download and its jars together, so that an archive cannot fill the node's disk. */
  static final long MAX_BYTES = 4L << 30;

  private static final int MAX_JARS = 10_000;

  private final Path installed;
  private final Path work;
  private final Path gathered;
  private final long maxBytes;
  private long bytes;
  private int added;

  PluginDirectory(Path plugins, String name, long maxBytes) {
    this.maxBytes = maxBytes;
    installed = plugins.resolve(name);
    work = plugins.resolve("." + name);
    gathered = work.resolve("jars");
  }

  boolean isInstalled() {
    return Files.isDirectory(installed);
  }

  List<Path> jars() throws IOException {
    return jarsIn(installed);
  }

  static List<Path> jarsIn(Path directory) throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.filter(file -> isJar(file.toString()) && Files.isRegularFile(file)).toList();
    }
  }

  /** Archives made on macOS have a file ._NAME beside each real one. */
  static boolean isJar(String path) {
    return path.endsWith(".jar") && !path.matches("(.*/)?\\._[^/]*");
  }

  /** Removes what an earlier attempt left. */
  void begin() throws IOException {
    Files.createDirectories(work);
    removeWork();
    Files.createDirectories(gathered);
  }

  Path saveDownload(InputStream content) throws IOException {
    return write(work.resolve("download"), content);
  }

  void addJar(String path, InputStream content) throws IOException {
    Path file = gathered.resolve(path).normalize();
    if (!file.startsWith(gathered)) {
      throw new PluginException("its entry " + path + " leads out of the plugin's directory.");
    }
    if (++added > MAX_JARS) {
      throw new PluginException("it has more than " + MAX_JARS + " jars.");
    }
    Files.createDirectories(file.getParent());
    write(file, content);
  }

  void finish() throws IOException {
    if (added == 0) {
      throw new PluginException("it holds no jar. Check its url, or its image and path.");
    }
    Files.move(gathered, installed);
    removeWork();
  }

  private Path write(Path file, InputStream content) throws IOException {
    byte[] buffer = new byte[1 << 16];
    try (OutputStream out = Files.newOutputStream(file)) {
      for (int read = content.read(buffer); read >= 0; read = content.read(buffer)) {
        bytes += read;
        if (bytes > maxBytes) {
          throw new PluginException("it takes more than " + (maxBytes >> 20) + " MiB.");
        }
        out.write(buffer, 0, read);
      }
    }
    return file;
  }

  private void removeWork() throws IOException {
    try (Stream<Path> files = Files.walk(work)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
