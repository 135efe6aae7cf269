package dev.castellan.connect.plugin;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HexFormat;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** Takes the jars from a tar.gz, zip or jar. The content tells which it is, since a URL may not. */
final class PluginArchive {
  private static final String GZIP = "1f8b";
  private static final String ZIP = "504b";

  private PluginArchive() {}

  static void unpack(Path archive, PluginDirectory plugin) throws IOException {
    String magic;
    try (InputStream start = Files.newInputStream(archive)) {
      magic = HexFormat.of().formatHex(start.readNBytes(2));
    }
    switch (magic) {
      case GZIP -> unpackTar(archive, plugin);
      case ZIP -> unpackZip(archive, plugin);
      default -> throw new PluginException("the download is no tar.gz, zip or jar. Check its url.");
    }
  }

  private static void unpackTar(Path archive, PluginDirectory plugin) throws IOException {
    try (InputStream file = Files.newInputStream(archive);
        TarArchiveInputStream tar = new TarArchiveInputStream(new GZIPInputStream(file, 1 << 16))) {
      for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        // A link could lead anywhere, and a jar that it names is taken under its own name.
        if (PluginDirectory.isJar(entry.getName()) && !entry.isSymbolicLink() && !entry.isLink()) {
          plugin.addJar(entry.getName(), tar);
        }
      }
    }
  }

  private static void unpackZip(Path archive, PluginDirectory plugin) throws IOException {
    try (ZipFile zip = new ZipFile(archive.toFile())) {
      if (zip.stream().anyMatch(entry -> entry.getName().endsWith(".class"))) {
        try (InputStream jar = Files.newInputStream(archive)) {
          plugin.addJar("plugin.jar", jar);
        }
        return;
      }
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (PluginDirectory.isJar(entry.getName())) {
          plugin.addJar(entry.getName(), zip.getInputStream(entry));
        }
      }
    }
  }
}
