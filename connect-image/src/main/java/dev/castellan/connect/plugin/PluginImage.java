package dev.castellan.connect.plugin;

import dev.castellan.core.connect.pod.WorkerPodLayout;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Set;

/** Runs in a plugin's image, and takes its jars. Uses the JDK only. */
final class PluginImage {
  private static final Set<String> MOUNTED =
      Set.of("/proc", "/sys", "/dev", WorkerPodLayout.TOOLS_DIR, WorkerPodLayout.PLUGINS_DIR);

  private PluginImage() {}

  static void copyJars(Path from, PluginDirectory plugin) throws IOException {
    if (!Files.isDirectory(from)) {
      throw new PluginException("its image has no directory " + from + ". Check its path.");
    }
    Path start = from.toRealPath();
    Files.walkFileTree(
        start,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
            boolean isJre = Files.exists(directory.resolve("lib/jrt-fs.jar"));
            return isJre || MOUNTED.contains(directory.toString())
                ? FileVisitResult.SKIP_SUBTREE
                : FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
              throws IOException {
            if (PluginDirectory.isJar(file.toString()) && Files.isRegularFile(file)) {
              try (InputStream jar = Files.newInputStream(file)) {
                plugin.addJar(start.relativize(file).toString(), jar);
              } catch (AccessDeniedException denied) {
                throw new PluginException(
                    "the pod's user may not read " + file + ". Make it readable for all.");
              }
            }
            return FileVisitResult.CONTINUE;
          }

          /** A base image has directories for root alone. */
          @Override
          public FileVisitResult visitFileFailed(Path file, IOException failure) {
            System.out.println("Skipped " + file + ", which cannot be read");
            return FileVisitResult.CONTINUE;
          }
        });
  }
}
