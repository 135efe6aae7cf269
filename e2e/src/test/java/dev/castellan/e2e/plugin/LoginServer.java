package dev.castellan.e2e.plugin;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.castellan.e2e.harness.Command;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** An HTTPS server on loopback that answers an empty list to one token, and 401 to any other. */
final class LoginServer implements AutoCloseable {
  static final String TOKEN = "right";
  private static final String PASSWORD = "password";

  private final HttpsServer server;
  private final String certificate;
  private final List<String> paths = new CopyOnWriteArrayList<>();

  /** Its self-signed certificate holds only the given subject alternative name. */
  LoginServer(Path keyStore, String name) throws IOException, GeneralSecurityException {
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    String generate = "-genkeypair -keyalg EC -dname CN=api -ext san=%s -storepass %s -keystore %s";
    Command.run((keytool + " " + generate.formatted(name, PASSWORD, keyStore)).split(" "));
    KeyStore keys = KeyStore.getInstance(keyStore.toFile(), PASSWORD.toCharArray());
    certificate =
        "-----BEGIN CERTIFICATE-----\n%s\n-----END CERTIFICATE-----\n"
            .formatted(
                Base64.getMimeEncoder().encodeToString(keys.getCertificate("mykey").getEncoded()));
    KeyManagerFactory managers = KeyManagerFactory.getInstance("PKIX");
    managers.init(keys, PASSWORD.toCharArray());
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(managers.getKeyManagers(), null, null);
    server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    server.createContext("/", this::answer);
    server.start();
  }

  private void answer(HttpExchange exchange) throws IOException {
    paths.add(exchange.getRequestURI().getPath());
    boolean known =
        ("Bearer " + TOKEN).equals(exchange.getRequestHeaders().getFirst("Authorization"));
    byte[] body =
        (known ? "{\"items\": []}" : "{\"apiVersion\": \"v1\", \"kind\": \"Status\"}")
            .getBytes(StandardCharsets.UTF_8);
    exchange.getResponseHeaders().set("Content-Type", "application/json");
    exchange.sendResponseHeaders(known ? 200 : 401, body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }

  int port() {
    return server.getAddress().getPort();
  }

  List<String> paths() {
    return paths;
  }

  /** The fields of a kubeconfig's cluster. */
  String cluster() {
    return cluster(port(), "");
  }

  String cluster(int port, String path) {
    return "server: 'https://127.0.0.1:%d%s', certificate-authority-data: %s"
        .formatted(
            port,
            path,
            Base64.getEncoder().encodeToString(certificate.getBytes(StandardCharsets.UTF_8)));
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
