package dev.castellan.broker.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Random;

/** Loopback ports below the kernel's ephemeral range, so no outgoing connection takes one. */
public final class FreePorts {
  private static final int FIRST = 12_000;
  private static final int COUNT = 17_000;
  private static int offset = new Random().nextInt(COUNT);

  private FreePorts() {}

  public static synchronized int next() {
    for (int tries = 0; tries < 200; tries++) {
      offset = (offset + 1) % COUNT;
      if (isFree(FIRST + offset)) {
        return FIRST + offset;
      }
    }
    throw new IllegalStateException("No free port on loopback.");
  }

  private static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (IOException e) {
      return false;
    }
  }
}
