package dev.castellan.broker.metrics;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.concurrent.Executors;

/** The node's {@code /metrics} endpoint. It reads nothing until Prometheus asks. */
public final class MetricsServer {
  private static final int THREADS = 2;

  private MetricsServer() {}

  /** Starts serving, in Kafka's own JVM; Kafka need not be running yet. */
  public static HttpServer start(InetSocketAddress address, Path dataDirectory) throws IOException {
    HttpServer server = HttpServer.create(address, 0);
    server.setExecutor(
        Executors.newFixedThreadPool(THREADS, work -> new Thread(work, "castellan-metrics")));
    server.createContext("/metrics", exchange -> answer(exchange, dataDirectory));
    server.start();
    return server;
  }

  private static void answer(HttpExchange exchange, Path dataDirectory) throws IOException {
    try (exchange) {
      if (!exchange.getRequestMethod().equals("GET")) {
        exchange.sendResponseHeaders(HttpURLConnection.HTTP_BAD_METHOD, -1);
        return;
      }
      byte[] body = MetricsScrape.of(dataDirectory).getBytes(StandardCharsets.UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
      exchange.sendResponseHeaders(HttpURLConnection.HTTP_OK, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
