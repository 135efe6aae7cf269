package dev.castellan.broker.launcher;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.castellan.core.launch.NodeReport;
import dev.castellan.core.launch.NodeReport.Phase;
import dev.castellan.core.launch.PodLayout;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;

/**
 * Answers the kubelet's probes and the operator. Liveness asks only whether this JVM answers, so it
 * never ends a long log recovery.
 */
final class HealthServer {
  private final DataVolume volume;
  private volatile Phase phase = Phase.STARTING;
  private volatile BooleanSupplier serves = () -> false;

  private HealthServer(DataVolume volume) {
    this.volume = volume;
  }

  static HealthServer serve(InetSocketAddress address, DataVolume volume) throws IOException {
    HealthServer health = new HealthServer(volume);
    HttpServer server = HttpServer.create(address, 0);
    server.createContext(PodLayout.LIVE_PATH, exchange -> answer(exchange, true, "live\n"));
    server.createContext(
        PodLayout.READY_PATH, exchange -> answer(exchange, health.ready(), health.phase + "\n"));
    server.createContext(
        PodLayout.REPORT_PATH, exchange -> answer(exchange, true, health.report().toText()));
    // On the server's own thread, one client that sends half a request would fail every probe.
    server.setExecutor(Executors.newCachedThreadPool());
    server.start();
    return health;
  }

  synchronized void enter(Phase next) {
    if (phase != Phase.STOPPING) {
      phase = next;
    }
  }

  void running(BooleanSupplier check) {
    serves = check;
    enter(Phase.RUNNING);
  }

  private boolean ready() {
    return phase == Phase.RUNNING && serves.getAsBoolean();
  }

  private NodeReport report() {
    return new NodeReport(phase, volume.totalBytes(), volume.freeBytes());
  }

  private static void answer(HttpExchange exchange, boolean good, String text) throws IOException {
    try (exchange) {
      byte[] body = text.getBytes(StandardCharsets.UTF_8);
      exchange.sendResponseHeaders(
          good ? HttpURLConnection.HTTP_OK : HttpURLConnection.HTTP_UNAVAILABLE, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
