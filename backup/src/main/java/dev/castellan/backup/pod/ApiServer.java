package dev.castellan.backup.pod;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import dev.castellan.core.backup.BackupJson;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers JSON calls from whoever has a certificate that the TLS context trusts. */
public final class ApiServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ApiServer.class);

  static {
    // Without the first, every answer waits for a delayed ACK. Without the second, a peer that
    // stalls in the handshake holds a thread for good.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    System.setProperty("sun.net.httpserver.maxReqTime", "30");
  }

  private final ExecutorService threads = Threads.pool("api", 8);
  private final HttpsServer server;

  public ApiServer(InetSocketAddress address, SSLContext tls) throws IOException {
    server = HttpsServer.create(address, 0);
    server.setExecutor(threads);
    server.setHttpsConfigurator(
        new HttpsConfigurator(tls) {
          @Override
          public void configure(HttpsParameters connection) {
            SSLParameters mutual = tls.getDefaultSSLParameters();
            mutual.setNeedClientAuth(true);
            connection.setSSLParameters(mutual);
          }
        });
  }

  /** An exception of the handler becomes a 503 with its message. */
  public <Q> ApiServer on(String path, Class<Q> request, Function<Q, ?> handler) {
    server.createContext(path, exchange -> serve(exchange, request, handler));
    return this;
  }

  /** Keeps the process alive until closed. */
  public ApiServer start() {
    server.start();
    return this;
  }

  public int port() {
    return server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private static <Q> void serve(HttpExchange exchange, Class<Q> type, Function<Q, ?> handler)
      throws IOException {
    try (exchange) {
      int status = 200;
      byte[] answer;
      try {
        answer =
            BackupJson.write(
                handler.apply(BackupJson.read(exchange.getRequestBody().readAllBytes(), type)));
      } catch (RuntimeException failure) {
        LOG.debug("A call to {} failed", exchange.getRequestURI(), failure);
        status = failure instanceof IllegalArgumentException ? 400 : 503;
        answer = Objects.toString(failure.getMessage(), failure.toString()).getBytes(UTF_8);
      }
      exchange.sendResponseHeaders(status, answer.length);
      exchange.getResponseBody().write(answer);
    }
  }
}
