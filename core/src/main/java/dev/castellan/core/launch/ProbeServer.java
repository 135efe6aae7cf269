package dev.castellan.core.launch;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Answers the kubelet and the operator in plain text. */
public final class ProbeServer {
  /** Sent with the status 200 if good, and otherwise 503. */
  public record Answer(boolean good, String text) {}

  private ProbeServer() {}

  public static void start(InetSocketAddress address, Map<String, Supplier<Answer>> byPath)
      throws IOException {
    HttpServer server = HttpServer.create(address, 0);
    byPath.forEach(
        (path, answer) -> server.createContext(path, exchange -> send(exchange, answer.get())));
    // On the server's own thread, one client that sends half a request would fail every probe.
    server.setExecutor(Executors.newCachedThreadPool());
    server.start();
  }

  private static void send(HttpExchange exchange, Answer answer) throws IOException {
    try (exchange) {
      byte[] body = answer.text().getBytes(StandardCharsets.UTF_8);
      exchange.sendResponseHeaders(
          answer.good() ? HttpURLConnection.HTTP_OK : HttpURLConnection.HTTP_UNAVAILABLE,
          body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
