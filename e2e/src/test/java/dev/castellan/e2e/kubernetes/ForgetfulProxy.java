package dev.castellan.e2e.kubernetes;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A TCP proxy that can forget its connections, as a load balancer does. What the server then sends
 * is lost, and a client learns of it only when it sends something itself.
 */
final class ForgetfulProxy implements AutoCloseable {
  private final ServerSocket listener;
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private volatile int generation;

  /** Listens on the server's own address, so that its certificate fits. */
  ForgetfulProxy(String host, int port) throws IOException {
    listener = new ServerSocket(0, 50, InetAddress.getByName(host));
    inBackground(
        () -> {
          while (true) {
            Socket client = listener.accept();
            Socket server = new Socket(host, port);
            sockets.addAll(List.of(client, server));
            int born = generation;
            inBackground(() -> forwardRequests(client, server, born));
            inBackground(() -> forwardAnswers(server, client, born));
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  int connections() {
    return sockets.size() / 2;
  }

  synchronized void forget() {
    generation++;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  private void forwardRequests(Socket client, Socket server, int born) throws IOException {
    try (client;
        server) {
      byte[] buffer = new byte[16_384];
      for (int count; (count = client.getInputStream().read(buffer)) > 0 && born == generation; ) {
        server.getOutputStream().write(buffer, 0, count);
      }
    }
  }

  private void forwardAnswers(Socket server, Socket client, int born) throws IOException {
    byte[] buffer = new byte[16_384];
    for (int count; (count = server.getInputStream().read(buffer)) > 0 && born == generation; ) {
      client.getOutputStream().write(buffer, 0, count);
    }
    if (born == generation) {
      client.close();
    }
  }

  private interface Work {
    void run() throws IOException;
  }

  private static void inBackground(Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException closed) {
                // Either end has gone, or the test is over.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }
}
