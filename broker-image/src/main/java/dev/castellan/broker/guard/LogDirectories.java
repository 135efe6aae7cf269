package dev.castellan.broker.guard;

import dev.castellan.core.marker.Marker.Deleted;
import dev.castellan.core.marker.MarkerSet;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The partition directories on this node's volumes. */
record LogDirectories(List<Path> roots) {
  private static final Logger LOG = LoggerFactory.getLogger(LogDirectories.class);
  private static final String METADATA_FILE = "partition.metadata";
  private static final String ID_LINE = "topic_id: ";

  /** The topics that have a partition here. */
  Set<String> topics() throws IOException {
    Set<String> topics = new HashSet<>();
    for (Path root : roots) {
      for (Path partition : list(root, "*-*[0-9]")) {
        String name = partition.getFileName().toString();
        topics.add(name.substring(0, name.lastIndexOf('-')));
      }
    }
    return topics;
  }

  /**
   * A broker that was down during a deletion renames the topic's directories to {@code -stray} and
   * keeps them for good. This removes those whose own topic id is known to be deleted.
   */
  void removeStrays(MarkerSet markers) throws IOException {
    for (Path root : roots) {
      for (Path stray : list(root, "*-stray")) {
        Optional<Deleted> deleted = topicId(stray).map(id -> markers.find(Deleted.class, id));
        if (deleted.isPresent()) {
          remove(stray);
          LOG.info("Removed {}, left by the deleted topic id {}", stray, deleted.get().topicId());
        }
      }
    }
  }

  private static Optional<String> topicId(Path partition) throws IOException {
    Path file = partition.resolve(METADATA_FILE);
    if (!Files.isDirectory(partition, LinkOption.NOFOLLOW_LINKS) || !Files.isRegularFile(file)) {
      return Optional.empty();
    }
    return Files.readAllLines(file).stream()
        .filter(line -> line.startsWith(ID_LINE))
        .map(line -> line.substring(ID_LINE.length()).trim())
        .findFirst();
  }

  /** The file with the id goes last, so that a removal cut short is taken up again. */
  private static void remove(Path partition) throws IOException {
    for (Path file : list(partition, "*")) {
      // Kafka keeps a stray segment open, so unlinking alone would free no space.
      if (file.toString().endsWith(".log")
          && Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
        Files.write(file, new byte[0], StandardOpenOption.TRUNCATE_EXISTING);
      }
      if (!file.endsWith(METADATA_FILE)) {
        Files.delete(file);
      }
    }
    Files.delete(partition.resolve(METADATA_FILE));
    Files.delete(partition);
  }

  private static List<Path> list(Path directory, String glob) throws IOException {
    List<Path> found = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory, glob)) {
      entries.forEach(found::add);
    }
    return found;
  }
}
