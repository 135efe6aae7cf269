package dev.castellan.operator;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.castellan.operator.kube.Threads;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Executors;

/**
 * Serves /healthz, /readyz and /metrics. A standby replica is ready too, or a rolling update could
 * never finish.
 */
final class Endpoints {
  private volatile boolean ready;

  Endpoints(int port, PrometheusMeterRegistry meters) throws IOException {
    HttpServer server = HttpServer.create(new InetSocketAddress(port), 0);
    server.createContext("/healthz", exchange -> respond(exchange, 200, "ok\n"));
    server.createContext(
        "/readyz",
        exchange ->
            respond(exchange, ready ? 200 : 503, ready ? "ok\n" : "waiting for the API server\n"));
    server.createContext(
        "/metrics",
        exchange -> {
          try (exchange) {
            exchange
                .getResponseHeaders()
                .set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
            exchange.sendResponseHeaders(200, 0);
            meters.scrape(exchange.getResponseBody());
          }
        });
    server.setExecutor(Executors.newFixedThreadPool(3, Threads.daemons("http")));
    server.start();
  }

  void ready() {
    ready = true;
  }

  private static void respond(HttpExchange exchange, int status, String text) throws IOException {
    byte[] body = text.getBytes(StandardCharsets.UTF_8);
    try (exchange) {
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
