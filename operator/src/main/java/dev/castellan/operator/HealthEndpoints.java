package dev.castellan.operator;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.castellan.core.thread.DaemonThreads;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/**
 * Serves /healthz, /readyz and /metrics. A standby replica is ready too, or a rolling update could
 * never finish.
 */
final class HealthEndpoints implements AutoCloseable {
  private final List<Supplier<List<String>>> stoppedInformers = new CopyOnWriteArrayList<>();
  private final HttpServer server;
  private volatile boolean ready;

  HealthEndpoints(InetSocketAddress address, PrometheusMeterRegistry meters) throws IOException {
    server = HttpServer.create(address, 0);
    server.createContext("/healthz", this::liveness);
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
    server.setExecutor(Executors.newFixedThreadPool(3, DaemonThreads.daemons("http")));
    server.start();
  }

  void ready() {
    ready = true;
  }

  /** Liveness fails whenever this names a watch, since only a restart brings it back. */
  void watch(Supplier<List<String>> stopped) {
    stoppedInformers.add(stopped);
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void liveness(HttpExchange exchange) throws IOException {
    List<String> stopped = stoppedInformers.stream().flatMap(some -> some.get().stream()).toList();
    if (stopped.isEmpty()) {
      respond(exchange, 200, "ok\n");
    } else {
      respond(exchange, 503, "no longer watching " + String.join(", ", stopped) + "\n");
    }
  }

  private static void respond(HttpExchange exchange, int status, String text) throws IOException {
    byte[] body = text.getBytes(StandardCharsets.UTF_8);
    try (exchange) {
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
