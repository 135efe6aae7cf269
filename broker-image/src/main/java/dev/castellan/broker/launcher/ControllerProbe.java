package dev.castellan.broker.launcher;

import dev.castellan.broker.tls.InternalTls;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Optional;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.apache.kafka.common.utils.Utils;
import org.slf4j.LoggerFactory;

/**
 * Looks for a running controller of this cluster; none runs on an empty volume. A service mesh's
 * sidecar accepts every connection, and a stale name may lead to another cluster's pod, so only a
 * certificate from the cluster CA counts.
 */
record ControllerProbe(NodeSettings settings) {
  private static final int CONNECT_TIMEOUT_MS = 1000;
  private static final int HANDSHAKE_TIMEOUT_MS = 3000;

  Optional<String> runningController() {
    String controllers = settings.kafka().getOrDefault("controller.quorum.bootstrap.servers", "");
    return Arrays.stream(controllers.split(",")).filter(this::provesItself).findFirst();
  }

  private boolean provesItself(String address) {
    var sockets = InternalTls.files(settings.kafka()).context().getSocketFactory();
    try (SSLSocket socket = (SSLSocket) sockets.createSocket()) {
      SSLParameters parameters = socket.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      socket.setSSLParameters(parameters);
      socket.setSoTimeout(HANDSHAKE_TIMEOUT_MS);
      socket.connect(
          new InetSocketAddress(Utils.getHost(address), Utils.getPort(address)),
          CONNECT_TIMEOUT_MS);
      socket.startHandshake();
      return true;
    } catch (IOException notYet) {
      LoggerFactory.getLogger(ControllerProbe.class)
          .debug("No controller at {}: {}", address, notYet.toString());
      return false;
    }
  }
}
