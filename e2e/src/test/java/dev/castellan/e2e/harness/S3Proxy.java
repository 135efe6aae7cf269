package dev.castellan.e2e.harness;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ServerSocketFactory;
import javax.net.ssl.SSLServerSocket;

/** Stands in front of the {@link S3Server}, and makes it fail on demand. */
public final class S3Proxy implements AutoCloseable {
  /** How the server seems to its clients. */
  public enum State {
    HEALTHY,
    /** Every connection is closed, and no request arrives. */
    DOWN,
    /** No request arrives, and each is answered with 503. */
    ERRORS,
    /** Requests take effect, and their connections are closed in place of an answer. */
    ANSWERS_LOST,
    /** Requests are held up until this is over. */
    SLOW
  }

  private static final byte[] UNAVAILABLE =
      "HTTP/1.1 503 Service Unavailable\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
          .getBytes(StandardCharsets.US_ASCII);

  private static final Pattern REQUEST_LINE = Pattern.compile("[A-Z]+ /\\S* HTTP/1.1");

  private final ServerSocket listener;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicInteger disturbed = new AtomicInteger();
  private Predicate<String> held = request -> false;
  private volatile Consumer<String> observer = line -> {};
  private volatile State state = State.HEALTHY;

  public S3Proxy(ServerSocketFactory sockets) {
    try {
      listener = sockets.createServerSocket(0, 0, InetAddress.getLoopbackAddress());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    threads.submit(
        () -> {
          while (true) {
            Socket client = listener.accept();
            threads.submit(() -> serve(client));
          }
        });
  }

  public static S3Proxy plain() {
    return new S3Proxy(ServerSocketFactory.getDefault());
  }

  public String endpoint() {
    String scheme = listener instanceof SSLServerSocket ? "https" : "http";
    return scheme + "://127.0.0.1:" + listener.getLocalPort();
  }

  public synchronized void set(State state) {
    this.state = state;
    disturbed.set(0);
    notifyAll();
  }

  /** Waits until this many requests have met the present fault. */
  public void awaitDisturbed(int requests) {
    Wait.until(requests + " requests to meet a store that is " + state)
        .until(disturbed::get, count -> count >= requests);
  }

  /** Holds up the download of one whole object. Its first bytes can still be asked for. */
  public synchronized void holdDownload(String key) {
    held =
        request ->
            request.startsWith("GET ") && request.contains(key) && !request.contains("bytes=0-");
  }

  /** Passes on the first line of each request from now on. */
  public void onRequest(Consumer<String> observer) {
    this.observer = observer;
  }

  /** Ends any fault. */
  public synchronized void heal() {
    held = request -> false;
    set(State.HEALTHY);
  }

  private Void serve(Socket client) throws IOException, InterruptedException {
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), S3Server.shared().port())) {
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      threads.submit(() -> answer(server, client));
      InputStream requests = client.getInputStream();
      byte[] buffer = new byte[1 << 16];
      for (int count = requests.read(buffer); count >= 0; count = requests.read(buffer)) {
        String text = new String(buffer, 0, count, StandardCharsets.ISO_8859_1);
        Matcher line = REQUEST_LINE.matcher(text);
        if (line.lookingAt()) {
          observer.accept(line.group());
        }
        State now = awaitTurn(text);
        if (now == State.ERRORS) {
          client.getOutputStream().write(UNAVAILABLE);
          // Closing with a request unread would reset the connection, and the answer with it.
          requests.transferTo(OutputStream.nullOutputStream());
        }
        if (now == State.ERRORS || now == State.DOWN) {
          break;
        }
        server.getOutputStream().write(buffer, 0, count);
      }
    }
    return null;
  }

  private synchronized State awaitTurn(String request) throws InterruptedException {
    if (state != State.HEALTHY && state != State.ANSWERS_LOST) {
      disturbed.incrementAndGet();
    }
    while (state == State.SLOW || held.test(request)) {
      wait();
    }
    return state;
  }

  private Void answer(Socket server, Socket client) throws IOException {
    try (client) {
      InputStream answers = server.getInputStream();
      byte[] buffer = new byte[1 << 16];
      for (int count = answers.read(buffer); count >= 0; count = answers.read(buffer)) {
        String start = new String(buffer, 0, Math.min(count, 12), StandardCharsets.US_ASCII);
        // "100 Continue" comes before an upload, which must still take place.
        if (state == State.ANSWERS_LOST && !start.equals("HTTP/1.1 100")) {
          disturbed.incrementAndGet();
          break;
        }
        client.getOutputStream().write(buffer, 0, count);
      }
    }
    return null;
  }

  @Override
  public void close() {
    threads.shutdownNow();
    try {
      listener.close();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
