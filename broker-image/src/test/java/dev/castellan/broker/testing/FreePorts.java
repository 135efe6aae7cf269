package dev.castellan.broker.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Random;

/**
 * Loopback ports below the kernel's ephemeral range, so no outgoing connection takes one. Each JVM
 * has a block of its own, since a port looks free to another until its server has started.
 */
public final class FreePorts {
  private static final int FIRST = 12_000;
  private static final int BLOCKS = 17;
  private static final int BLOCK_SIZE = 1_000;

  /** Listens on the first port of this JVM's block, which keeps other JVMs out of it. */
  private static final ServerSocket CLAIM = claimBlock();

  private static int offset;

  private FreePorts() {}

  public static synchronized int next() {
    for (int tries = 0; tries < BLOCK_SIZE; tries++) {
      offset = (offset + 1) % BLOCK_SIZE;
      try (ServerSocket socket = listen(CLAIM.getLocalPort() + offset)) {
        return socket.getLocalPort();
      } catch (IOException taken) {
        // The next one may be free.
      }
    }
    throw new IllegalStateException("No free port on loopback.");
  }

  private static ServerSocket claimBlock() {
    int start = new Random().nextInt(BLOCKS);
    for (int tries = 0; tries < BLOCKS; tries++) {
      try {
        return listen(FIRST + (start + tries) % BLOCKS * BLOCK_SIZE);
      } catch (IOException taken) {
        // The next one may be free.
      }
    }
    throw new IllegalStateException("No free block of ports on loopback.");
  }

  private static ServerSocket listen(int port) throws IOException {
    return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
  }
}
