package dev.castellan.connect.plugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.sun.net.httpserver.HttpServer;
import dev.castellan.broker.testing.FreePorts;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PluginInstallationTest {
  private static final int LIMIT = 1 << 20;

  @TempDir private Path plugins;
  private HttpServer server;
  private String base;
  private volatile byte[] served = {};

  @BeforeEach
  void serve() throws IOException {
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext(
        "/file",
        exchange -> {
          exchange.sendResponseHeaders(200, served.length);
          exchange.getResponseBody().write(served);
          exchange.close();
        });
    server.createContext(
        "/latest",
        exchange -> {
          exchange.getResponseHeaders().add("Location", "/file");
          exchange.sendResponseHeaders(302, -1);
          exchange.close();
        });
    server.start();
    base = "http://127.0.0.1:" + server.getAddress().getPort();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  @Test
  void takesTheJarsOfATarGz() throws Exception {
    assertThat(install(tar(10, "p/a.jar", "p/._a.jar", "p/lib/b.jar", "p/README")))
        .containsExactlyInAnyOrder("db/p/a.jar", "db/p/lib/b.jar");
    assertThat(plugins.toFile().list()).containsExactly("db");
  }

  @Test
  void takesTheJarsOfAZip() throws Exception {
    assertThat(install(zip("manifest.json", "lib/a.jar"))).containsExactly("db/lib/a.jar");
  }

  @Test
  void keepsAJarWholeAndSeesWhetherItListsItsClasses() throws Exception {
    assertThat(install(zip("a/B.class", "nested.jar"))).containsExactly("db/plugin.jar");
    assertThat(PluginManifests.areInAll(plugins)).isFalse();

    Files.write(
        plugins.resolve("db/more.jar"),
        zip("META-INF/services/org.apache.kafka.connect.sink.SinkConnector"));
    assertThat(PluginManifests.areInAll(plugins)).isTrue();
  }

  @Test
  void aWrongChecksumInstallsNothingAndTheNextAttemptStartsAfresh() throws Exception {
    served = zip("a.jar");
    refused(
        () -> install(base + "/file?token=private", "0".repeat(64)),
        "the checksum of " + base + "/file is " + DigestUtils.sha256Hex(served));

    assertThat(install(zip("b.jar"))).containsExactly("db/b.jar");
  }

  @Test
  void saysWhyADownloadFailed() {
    refused(() -> install(base + "/missing", ""), "failed with HTTP status 404");
    refused(() -> install("http://127.0.0.1:" + FreePorts.next(), ""), "cannot connect");
    refused(() -> install(base + "/a|b", ""), "is not a valid URL");
  }

  @Test
  void refusesWhatIsNoPlugin() {
    refused(() -> install("<html>".getBytes()), "no tar.gz, zip or jar");
    refused(() -> install(zip("README")), "holds no jar");
    refused(() -> install(tar(10, "../../outside.jar")), "leads out");
    refused(() -> install(zip(plugins + "/outside.jar")), "leads out");
    refused(() -> install(tar(2 * LIMIT, "zeros.jar")), "more than 1 MiB");
    assertThat(plugins.resolve("outside.jar")).doesNotExist();
  }

  @Test
  void takesAnImagesJarsButNotItsJres(@TempDir Path image) throws IOException {
    for (String file : List.of("a/b.jar", "a/notes", "jre/lib/jrt-fs.jar")) {
      Files.createDirectories(image.resolve(file).getParent());
      Files.createFile(image.resolve(file));
    }
    PluginDirectory plugin = begin();
    refused(() -> PluginImage.copyJars(image.resolve("typo"), plugin), "has no directory");

    PluginImage.copyJars(image, plugin);
    plugin.finish();

    assertThat(plugin.jars()).containsExactly(plugins.resolve("db/a/b.jar"));
  }

  private void refused(ThrowingCallable installation, String cause) {
    assertThatExceptionOfType(PluginException.class)
        .isThrownBy(installation)
        .withMessageContaining(cause);
    assertThat(plugins.resolve("db")).doesNotExist();
  }

  private PluginDirectory begin() throws IOException {
    PluginDirectory plugin = new PluginDirectory(plugins, "db", LIMIT);
    plugin.begin();
    return plugin;
  }

  private List<String> install(byte[] archive) throws Exception {
    served = archive;
    return install(base + "/latest", DigestUtils.sha256Hex(archive).toUpperCase());
  }

  private List<String> install(String url, String sha256) throws Exception {
    PluginDirectory plugin = begin();
    PluginArchive.unpack(PluginDownload.fetch(url, sha256, plugin), plugin);
    plugin.finish();
    return plugin.jars().stream().map(jar -> plugins.relativize(jar).toString()).toList();
  }

  private static byte[] zip(String... names) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      for (String name : names) {
        zip.putNextEntry(new ZipEntry(name));
      }
    }
    return bytes.toByteArray();
  }

  private static byte[] tar(int size, String... names) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (TarArchiveOutputStream tar = new TarArchiveOutputStream(new GZIPOutputStream(bytes))) {
      for (String name : names) {
        TarArchiveEntry entry = new TarArchiveEntry(name);
        entry.setSize(size);
        tar.putArchiveEntry(entry);
        tar.write(new byte[size]);
        tar.closeArchiveEntry();
      }
    }
    return bytes.toByteArray();
  }
}
