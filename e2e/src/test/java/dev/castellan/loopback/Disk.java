package dev.castellan.loopback;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

/** Changes to files that another process sees whole or not at all. */
final class Disk {
  private interface Work<T> {
    T run() throws IOException;
  }

  private Disk() {}

  static String read(Path file) {
    return unchecked(() -> Files.readString(file));
  }

  /** The text of a file's last bytes. */
  static String tail(Path file, int length) {
    byte[] bytes = unchecked(() -> Files.readAllBytes(file));
    int from = Math.max(0, bytes.length - length);
    return new String(bytes, from, bytes.length - from, StandardCharsets.UTF_8);
  }

  static List<Path> list(Path directory) {
    return Stream.of(directory.toFile().list()).map(directory::resolve).toList();
  }

  static Path directory(Path directory) {
    return unchecked(() -> Files.createDirectories(directory));
  }

  static void write(Path file, String text) {
    write(file, ByteBuffer.wrap(text.getBytes(StandardCharsets.UTF_8)));
  }

  static void write(Path file, ByteBuffer bytes) {
    unchecked(() -> replace(file, Files.write(draft(file), bytes.array())));
  }

  static void move(Path from, Path to) {
    directory(to.getParent());
    unchecked(() -> replace(to, from));
  }

  static void link(Path link, Path target) {
    unchecked(() -> replace(link, Files.createSymbolicLink(draft(link), target)));
  }

  /** Follows no link. */
  static void delete(Path tree) {
    unchecked(
        () -> {
          Utils.delete(tree.toFile());
          return tree;
        });
  }

  private static Path draft(Path file) {
    return directory(file.getParent()).resolve("." + file.getFileName() + ".new");
  }

  private static Path replace(Path file, Path draft) throws IOException {
    return Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  private static <T> T unchecked(Work<T> work) {
    try {
      return work.run();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
