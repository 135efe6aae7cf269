package dev.castellan.e2e.connect;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Serves plugins' archives on a loopback port that pods reach, until this process ends. */
final class PluginServer {
  private static final HttpServer SERVER = start();

  private PluginServer() {}

  /** Returns the entry for spec.plugins. */
  static String serve(String name, byte[] archive) {
    SERVER.createContext(
        "/" + name,
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(200, archive.length);
            exchange.getResponseBody().write(archive);
          }
        });
    return entry(name, name, sha256(archive));
  }

  /** An entry for spec.plugins, whether or not the file is served or has that checksum. */
  static String entry(String name, String file, String sha256) {
    return "{name: %s, url: 'http://127.0.0.1:%d/%s', sha256: '%s'}"
        .formatted(name, SERVER.getAddress().getPort(), file, sha256);
  }

  private static String sha256(byte[] bytes) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    } catch (NoSuchAlgorithmException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  private static HttpServer start() {
    try {
      HttpServer server =
          HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
      server.start();
      return server;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
