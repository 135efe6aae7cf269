package dev.castellan.backup.pod;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.castellan.backup.store.ObjectStore;
import dev.castellan.backup.store.StoreException;
import dev.castellan.core.backup.BackupJson;
import dev.castellan.core.backup.BackupPod;
import dev.castellan.core.backup.StoreLocation;
import dev.castellan.core.backup.WorkerApi;
import dev.castellan.core.backup.WorkerApi.EraseRequest;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whom a pod trusts, going by the files that it mounts. */
class PodTlsTest {
  private static final String HOST = "127.0.0.1";
  private static final String PASSWORD = "password";
  private static final String ALIAS = "key";
  private static KeyStore server;
  private static KeyStore operator;
  private static KeyStore stranger;

  @TempDir private Path directory;
  private PodFiles files;

  @BeforeAll
  static void createKeys(@TempDir Path keys) throws Exception {
    server = selfSigned(keys.resolve("server"), "server");
    operator = selfSigned(keys.resolve("operator"), "castellan:operator");
    // The same name, so that the client takes its certificate for one that the server asks for.
    stranger = selfSigned(keys.resolve("stranger"), "castellan:operator");
  }

  @BeforeEach
  void mount() throws Exception {
    files = new PodFiles(directory);
    write(
        BackupPod.API_KEY,
        pem("PRIVATE KEY", server.getKey(ALIAS, PASSWORD.toCharArray()).getEncoded()));
    write(BackupPod.API_CERTIFICATE, certificate(server));
    write(BackupPod.API_CA, certificate(operator));
    write(BackupPod.ACCESS_KEY_ID, "id");
    write(BackupPod.SECRET_ACCESS_KEY, "secret");
  }

  @Test
  void theApiAnswersOnlyTheOperator() throws Exception {
    List<String> erased = new CopyOnWriteArrayList<>();
    try (ApiServer api =
        new ApiServer(new InetSocketAddress(HOST, 0), files.apiTls())
            .on(WorkerApi.ERASE, EraseRequest.class, request -> erased.addAll(request.topicIds()))
            .start()) {
      assertThatThrownBy(() -> erase(api, null, "without a certificate"))
          .isInstanceOf(IOException.class);
      assertThatThrownBy(() -> erase(api, stranger, "by a stranger"))
          .isInstanceOf(IOException.class);
      assertThat(erase(api, operator, "by the operator")).isEqualTo(200);
    }
    assertThat(erased).containsExactly("by the operator");
  }

  @Test
  void aStoreWithItsOwnCaNeedsThatCa() throws Exception {
    // ApiServer sets the JDK's properties, which are read only when the first server starts.
    Class.forName(ApiServer.class.getName());
    HttpsServer s3 = HttpsServer.create(new InetSocketAddress(HOST, 0), 0);
    s3.setHttpsConfigurator(new HttpsConfigurator(files.apiTls()));
    s3.createContext(
        "/bucket/key",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(200, 1);
            exchange.getResponseBody().write(7);
          }
        });
    s3.start();
    try {
      String endpoint = "https://" + HOST + ":" + s3.getAddress().getPort();
      Files.write(
          directory.resolve(BackupPod.STORE),
          BackupJson.write(new StoreLocation("s3://bucket", endpoint, "us-east-1")));
      assertStoreIsNotTrusted();
      write(BackupPod.STORE_CA, certificate(stranger));
      assertStoreIsNotTrusted();
      write(BackupPod.STORE_CA, certificate(stranger) + certificate(server));
      assertThat(readFromStore()).containsExactly(7);
    } finally {
      s3.stop(0);
    }
  }

  private void assertStoreIsNotTrusted() {
    assertThatThrownBy(this::readFromStore)
        .isInstanceOfSatisfying(
            StoreException.class, failure -> assertThat(failure.refused()).isTrue())
        .hasMessageContainingAll("s3://bucket/key", "certificate is not trusted", "caSecret");
  }

  private byte[] readFromStore() {
    try (ObjectStore store = files.store()) {
      return store.get("key").orElseThrow();
    }
  }

  private static int erase(ApiServer api, KeyStore caller, String topicId) throws Exception {
    KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
    keys.init(caller, PASSWORD.toCharArray());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(server);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    byte[] body = BackupJson.write(new EraseRequest(List.of(topicId)));
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("https://" + HOST + ":" + api.port() + WorkerApi.ERASE))
            .timeout(Duration.ofMinutes(1))
            .POST(HttpRequest.BodyPublishers.ofByteArray(body))
            .build();
    return HttpClient.newBuilder()
        .sslContext(tls)
        .build()
        .send(request, HttpResponse.BodyHandlers.discarding())
        .statusCode();
  }

  private void write(String file, String text) throws IOException {
    Files.writeString(directory.resolve(file), text);
  }

  private static KeyStore selfSigned(Path file, String name) throws Exception {
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-alias",
                ALIAS,
                "-dname",
                "CN=" + name,
                "-ext",
                "san=ip:" + HOST,
                "-startdate",
                "-1d",
                "-storepass",
                PASSWORD,
                "-keystore",
                file.toString())
            .redirectErrorStream(true)
            .start();
    String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    assertThat(keytool.waitFor()).as(output).isZero();
    return KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
  }

  private static String certificate(KeyStore keys) throws Exception {
    return pem("CERTIFICATE", keys.getCertificate(ALIAS).getEncoded());
  }

  private static String pem(String type, byte[] content) {
    return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
        .formatted(type, Base64.getMimeEncoder().encodeToString(content));
  }
}
