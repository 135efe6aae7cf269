package dev.castellan.broker.guard;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Counts the changes in this node's metadata log, so that the operator need not read a cluster in
 * which there are none. The log's offset will not do, since an idle controller writes an empty
 * record twice a second. It reads only the headers of batches, and whatever surprises it counts as
 * a change.
 */
final class MetadataTail {
  /** A batch of one empty record. Any other is longer. */
  private static final int IDLE_BATCH = 72;

  private static final int HEADER = 61;
  private static final int LENGTH_AT = 8;
  private static final int LENGTH_END = 12;
  private static final int RECORD_COUNT_AT = 57;

  private final Path directory;
  private @Nullable Path segment;
  private long position;
  private long changes;

  MetadataTail(Path logDirectory) {
    directory = logDirectory.resolve("__cluster_metadata-0");
  }

  /** Grows by one for each record that changes something, and stands still while there is none. */
  synchronized long changes() {
    try (Stream<Path> files = Files.list(directory)) {
      Path newest =
          files
              .filter(file -> file.toString().endsWith(".log"))
              .max(Comparator.naturalOrder())
              .orElseThrow(IOException::new);
      if (!newest.equals(segment)) {
        segment = newest;
        position = 0;
        changes++;
      }
      try (FileChannel log = FileChannel.open(newest)) {
        follow(log);
      }
    } catch (IOException unreadable) {
      segment = null;
      changes++;
    }
    return changes;
  }

  private void follow(FileChannel log) throws IOException {
    long size = log.size();
    ByteBuffer header = ByteBuffer.allocate(HEADER);
    while (position < size) {
      boolean whole = log.read(header.clear(), position) == HEADER;
      long length = LENGTH_END + (long) header.getInt(LENGTH_AT);
      if (!whole || length < HEADER || position + length > size) {
        break;
      }
      changes += length == IDLE_BATCH ? 0 : Math.max(1, header.getInt(RECORD_COUNT_AT));
      position += length;
    }
    if (position != size) {
      throw new IOException("The log was truncated, or a batch is half written");
    }
  }
}
