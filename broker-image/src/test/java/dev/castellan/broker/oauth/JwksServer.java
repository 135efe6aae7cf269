package dev.castellan.broker.oauth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicInteger;

/** Publishes an empty set of keys on loopback, as slowly or as badly as a test asks. */
public final class JwksServer implements AutoCloseable {
  private final HttpServer server;
  private final AtomicInteger requests = new AtomicInteger();
  private volatile int status = 200;
  private volatile Runnable beforeAnswer = () -> {};

  public JwksServer() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            requests.incrementAndGet();
            beforeAnswer.run();
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write("{\"keys\": []}".getBytes(UTF_8));
          }
        });
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/jwks";
  }

  public void answerWith(int nextStatus) {
    status = nextStatus;
  }

  void beforeEachAnswer(Runnable action) {
    beforeAnswer = action;
  }

  int requests() {
    return requests.get();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
