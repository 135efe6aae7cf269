package dev.castellan.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.castellan.cli.terminal.CommandException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** The files of a report, and what is missing from them. Threads may add to it at once. */
public final class ReportArchive {
  private static final int MAX_BYTES = 64 << 20;

  /** One file, and its size before compression. */
  public record Entry(String name, int bytes) {}

  /**
   * What was written.
   *
   * @param gaps what could not be read or was left out, and why
   */
  public record Written(String archive, long bytes, List<Entry> files, List<String> gaps) {}

  private final SortedMap<String, byte[]> files = new TreeMap<>();
  private final List<String> gaps = new ArrayList<>();
  private long size;

  synchronized void add(String name, String text) {
    byte[] content = text.getBytes(UTF_8);
    if (size + content.length > MAX_BYTES) {
      gap(name + ": the archive is full at 64MiB. Report on one namespace, or lower --tail.");
    } else {
      size += content.length;
      files.put(name, content);
    }
  }

  synchronized void gap(String text) {
    gaps.add(text);
  }

  synchronized String firstGap() {
    return gaps.get(0);
  }

  /** Writes a zip file, and never over another. */
  public synchronized Written write(Path path) {
    List<String> missing = gaps.stream().distinct().sorted().toList();
    if (!missing.isEmpty()) {
      files.put("missing.txt", (String.join("\n", missing) + "\n").getBytes(UTF_8));
    }
    List<Entry> entries = new ArrayList<>();
    try {
      try (var zip =
          new ZipOutputStream(Files.newOutputStream(path, StandardOpenOption.CREATE_NEW))) {
        for (Map.Entry<String, byte[]> file : files.entrySet()) {
          zip.putNextEntry(new ZipEntry(file.getKey()));
          zip.write(file.getValue());
          entries.add(new Entry(file.getKey(), file.getValue().length));
        }
      }
      return new Written(path.toString(), Files.size(path), entries, missing);
    } catch (IOException e) {
      throw new CommandException(
          "Cannot write %s (%s). Choose another --file."
              .formatted(path, e.getClass().getSimpleName()));
    }
  }
}
