package dev.castellan.backup.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.castellan.core.thread.DaemonThreads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Collection;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Stands between a client and an S3 server on loopback, to note requests and to fail. */
public final class StoreProxy implements AutoCloseable {
  public enum Mode {
    WORKING,
    /** Connections are closed at once. */
    DOWN,
    /** Every request is answered with 503. */
    FAILING,
    /** Records reach the store, but the client does not learn of it. */
    LOSING_ANSWERS,
    /** Uploads of records wait until the mode changes. */
    SLOW
  }

  private static final Pattern REQUEST = Pattern.compile("(GET|PUT|HEAD|DELETE) \\S+(?= HTTP/1.1)");
  private static final byte[] UNAVAILABLE =
      "HTTP/1.1 503 Unavailable\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".getBytes(UTF_8);

  private final ServerSocket server = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
  private final ExecutorService threads =
      Executors.newCachedThreadPool(DaemonThreads.daemons("proxy"));
  private final ConcurrentLinkedQueue<String> requests = new ConcurrentLinkedQueue<>();
  private final AtomicInteger faults = new AtomicInteger();
  private final int storePort;
  private Mode mode = Mode.WORKING;

  public StoreProxy(int storePort) throws IOException {
    this.storePort = storePort;
    threads.submit(
        () -> {
          while (true) {
            Socket client = server.accept();
            threads.submit(() -> serve(client));
          }
        });
  }

  public int port() {
    return server.getLocalPort();
  }

  public synchronized void set(Mode next) {
    mode = next;
    faults.set(0);
    notifyAll();
  }

  /** How many requests have met the current mode's fault. */
  public int faults() {
    return faults.get();
  }

  /** Method and path of each request. The caller may clear it. */
  public Collection<String> requests() {
    return requests;
  }

  @Override
  public void close() throws IOException {
    server.close();
    threads.shutdownNow();
  }

  private Void serve(Socket client) throws IOException, InterruptedException {
    try (client;
        Socket store = new Socket(InetAddress.getLoopbackAddress(), storePort)) {
      client.setTcpNoDelay(true);
      store.setTcpNoDelay(true);
      AtomicBoolean loseAnswer = new AtomicBoolean();
      threads.submit(() -> answer(store, client, loseAnswer));
      byte[] bytes = new byte[1 << 16];
      for (int size; (size = client.getInputStream().read(bytes)) > 0; ) {
        Matcher request = REQUEST.matcher(new String(bytes, 0, Math.min(size, 1_000), UTF_8));
        if (request.lookingAt()) {
          requests.add(request.group());
          Mode fault = fault(request.group().matches("PUT .*/topics/.*"));
          if (fault == Mode.FAILING) {
            client.getOutputStream().write(UNAVAILABLE);
          }
          if (fault == Mode.FAILING || fault == Mode.DOWN) {
            break;
          }
          loseAnswer.set(fault == Mode.LOSING_ANSWERS);
        }
        store.getOutputStream().write(bytes, 0, size);
      }
    }
    return null;
  }

  private synchronized Mode fault(boolean upload) throws InterruptedException {
    if (!upload && (mode == Mode.SLOW || mode == Mode.LOSING_ANSWERS)) {
      return Mode.WORKING;
    }
    faults.incrementAndGet();
    while (mode == Mode.SLOW) {
      wait();
    }
    return mode;
  }

  private static Void answer(Socket store, Socket client, AtomicBoolean lose) throws IOException {
    try (client) {
      byte[] bytes = new byte[1 << 16];
      for (int size; (size = store.getInputStream().read(bytes)) > 0; ) {
        if (lose.get() && new String(bytes, 0, size, UTF_8).startsWith("HTTP/1.1 200")) {
          break;
        }
        client.getOutputStream().write(bytes, 0, size);
      }
    }
    return null;
  }
}
