package dev.castellan.core.metrics;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** A {@code /metrics} endpoint. It reads nothing until Prometheus asks. */
public final class MetricsEndpoint {
  private static final int THREADS = 2;

  private MetricsEndpoint() {}

  public static HttpServer start(InetSocketAddress address, Supplier<MetricsScrape> scrape)
      throws IOException {
    HttpServer server = HttpServer.create(address, 0);
    server.setExecutor(
        Executors.newFixedThreadPool(THREADS, work -> new Thread(work, "castellan-metrics")));
    server.createContext("/metrics", exchange -> answer(exchange, scrape));
    server.start();
    return server;
  }

  private static void answer(HttpExchange exchange, Supplier<MetricsScrape> scrape)
      throws IOException {
    try (exchange) {
      if (!exchange.getRequestMethod().equals("GET")) {
        exchange.sendResponseHeaders(HttpURLConnection.HTTP_BAD_METHOD, -1);
        return;
      }
      byte[] body = scrape.get().text().getBytes(StandardCharsets.UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
      exchange.sendResponseHeaders(HttpURLConnection.HTTP_OK, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
