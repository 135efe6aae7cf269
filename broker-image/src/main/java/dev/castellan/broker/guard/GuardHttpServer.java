package dev.castellan.broker.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import dev.castellan.broker.tls.InternalTls;
import dev.castellan.broker.tls.TlsFiles;
import dev.castellan.core.marker.FormFields;
import dev.castellan.core.thread.DaemonThreads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.apache.kafka.common.Endpoint;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.jspecify.annotations.Nullable;

/**
 * Serves the guard's records to the operator, and changes nothing in Kafka. It is exactly as open
 * as the node's internal listener: mutual TLS with the same key and trust, or plain where that is
 * plain.
 */
final class GuardHttpServer {
  private static final String PORT_SETTING = "castellan.guard.port";
  private static final int MAX_REQUEST_BYTES = 4 << 20;

  static {
    // Without the first, every answer waits for a delayed ACK. Without the second, a peer that
    // stalls in the handshake holds a thread for good.
    System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
    System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "30");
  }

  private final Map<String, ?> settings;
  private final Map<String, Function<FormFields, String>> reportsByPath;
  private final ExecutorService workers =
      Executors.newFixedThreadPool(4, DaemonThreads.daemons("castellan-guard"));
  private InetSocketAddress address = new InetSocketAddress(0);
  private @Nullable TlsFiles tls;
  private @Nullable HttpServer server;

  GuardHttpServer(
      Map<String, ?> settings, Map<String, Function<FormFields, String>> reportsByPath) {
    this.settings = settings;
    this.reportsByPath = new ConcurrentHashMap<>(reportsByPath);
  }

  void add(String path, Function<FormFields, String> report) {
    reportsByPath.put(path, report);
  }

  synchronized void open(Collection<Endpoint> endpoints) {
    Object configured = settings.get(PORT_SETTING);
    if (configured == null) {
      return;
    }
    Endpoint internal =
        endpoints.stream()
            .filter(endpoint -> GuardPrincipalBuilder.isInternal(endpoint.listener()))
            .findFirst()
            .orElseThrow(
                () -> new ConfigException("The guard needs a listener INTERNAL or CONTROLLER."));
    int port = Integer.parseInt(configured.toString().trim());
    String host = internal.host();
    address =
        host == null || host.isEmpty()
            ? new InetSocketAddress(port)
            : new InetSocketAddress(host, port);
    if (internal.securityProtocol() != SecurityProtocol.PLAINTEXT) {
      tls = InternalTls.files(settings);
    }
    try {
      listen();
    } catch (IOException e) {
      throw new UncheckedIOException("The guard cannot listen on " + address, e);
    }
  }

  /** The JDK's server cannot change its certificates, so a new one takes over the port. */
  synchronized void reloadCertificates() throws IOException {
    boolean current =
        tls == null
            || (server instanceof HttpsServer secure
                && secure.getHttpsConfigurator().getSSLContext().equals(tls.context()));
    if (!current && !workers.isShutdown()) {
      listen();
    }
  }

  synchronized void close() {
    stop();
    workers.shutdownNow();
  }

  private void listen() throws IOException {
    HttpServer next;
    if (tls == null) {
      next = HttpServer.create();
    } else {
      HttpsServer secure = HttpsServer.create();
      secure.setHttpsConfigurator(mutual(tls.context()));
      next = secure;
    }
    stop();
    next.bind(address, 0);
    next.setExecutor(workers);
    next.createContext("/", this::serve);
    next.start();
    server = next;
  }

  private static HttpsConfigurator mutual(SSLContext context) {
    return new HttpsConfigurator(context) {
      @Override
      public void configure(HttpsParameters connection) {
        SSLParameters parameters = context.getDefaultSSLParameters();
        parameters.setNeedClientAuth(true);
        connection.setSSLParameters(parameters);
      }
    };
  }

  private void stop() {
    if (server != null) {
      server.stop(0);
      server = null;
    }
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] body = exchange.getRequestBody().readNBytes(MAX_REQUEST_BYTES + 1);
      if (body.length > MAX_REQUEST_BYTES) {
        answer(exchange, 413, "Ask for fewer topics at once.");
        return;
      }
      try {
        Function<FormFields, String> report = reportsByPath.get(exchange.getRequestURI().getPath());
        if (report == null) {
          answer(exchange, 404, "The guard serves " + new TreeSet<>(reportsByPath.keySet()) + ".");
        } else {
          answer(exchange, 200, report.apply(FormFields.parse(new String(body, UTF_8))));
        }
      } catch (IllegalArgumentException e) {
        answer(exchange, 400, "The request is not a valid form.");
      }
    }
  }

  private static void answer(HttpExchange exchange, int status, String text) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
    exchange.sendResponseHeaders(status, bytes.length);
    exchange.getResponseBody().write(bytes);
  }
}
