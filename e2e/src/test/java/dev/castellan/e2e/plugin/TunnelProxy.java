package dev.castellan.e2e.plugin;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** An HTTP and SOCKS5 proxy on loopback. Every tunnel leads to one port, whatever was asked for. */
final class TunnelProxy implements AutoCloseable {
  private static final int SOCKS5 = 5;
  private static final int SOCKS5_IPV4_REQUEST_BYTES = 10;

  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();

  TunnelProxy(int targetPort) throws IOException {
    threads.submit(
        () -> {
          while (true) {
            Socket client = listener.accept();
            threads.submit(() -> tunnel(client, targetPort));
          }
        });
  }

  private long tunnel(Socket client, int targetPort) throws IOException {
    try (client;
        Socket target = new Socket(InetAddress.getLoopbackAddress(), targetPort)) {
      InputStream in = client.getInputStream();
      OutputStream out = client.getOutputStream();
      if (in.read() == SOCKS5) {
        in.skipNBytes(in.read());
        out.write(new byte[] {SOCKS5, 0});
        in.skipNBytes(SOCKS5_IPV4_REQUEST_BYTES);
        out.write(new byte[] {SOCKS5, 0, 0, 1, 0, 0, 0, 0, 0, 0});
      } else {
        String head = "";
        while (!head.endsWith("\r\n\r\n")) {
          head += (char) in.readNBytes(1)[0];
        }
        out.write("HTTP/1.1 200 OK\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
      }
      threads.submit(() -> target.getInputStream().transferTo(out));
      return in.transferTo(target.getOutputStream());
    }
  }

  int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
