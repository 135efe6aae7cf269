package dev.castellan.loopback;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Probe;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.TimeUnit;

/** Runs a container's startup, readiness and liveness probes for as long as its process lives. */
final class ContainerProbes {
  private interface Loop {
    void run() throws InterruptedException;
  }

  private final Container container;
  private final String address;
  private final Process process;
  private final Runnable changed;
  private volatile boolean ready;
  private volatile boolean failed;

  ContainerProbes(Pod pod, Container container, Process process, Runnable changed) {
    this.container = container;
    address = pod.getStatus().getPodIP();
    this.process = process;
    this.changed = changed;
    inThread(
        () -> {
          if (awaitStartup(container.getStartupProbe())) {
            inThread(() -> watchLiveness(container.getLivenessProbe()));
            watchReadiness(container.getReadinessProbe());
          }
        });
  }

  boolean ready() {
    return ready;
  }

  /** Whether the startup or liveness probe has failed, so that the container must be restarted. */
  boolean failed() {
    return failed;
  }

  private boolean awaitStartup(Probe probe) throws InterruptedException {
    for (int failures = 0; probe != null && !answers(probe); failures++) {
      failed = failures >= probe.getFailureThreshold();
      if (failed || !livesAfter(probe.getPeriodSeconds())) {
        return false;
      }
    }
    return true;
  }

  private void watchLiveness(Probe probe) throws InterruptedException {
    int failures = 0;
    while (probe != null && !failed && livesAfter(probe.getPeriodSeconds())) {
      failures = answers(probe) ? 0 : failures + 1;
      failed = failures >= probe.getFailureThreshold();
    }
  }

  /** Each second until it passes, then at its period. */
  private void watchReadiness(Probe probe) throws InterruptedException {
    int failures = 0;
    do {
      failures = probe == null || answers(probe) ? 0 : failures + 1;
      if (ready ? failures >= probe.getFailureThreshold() : failures == 0) {
        ready = !ready;
        changed.run();
      }
    } while (probe != null && livesAfter(ready ? probe.getPeriodSeconds() : 1));
  }

  private boolean livesAfter(int seconds) throws InterruptedException {
    return !process.waitFor(seconds, TimeUnit.SECONDS);
  }

  private boolean answers(Probe probe) {
    int timeout = probe.getTimeoutSeconds() * 1000;
    try (Socket socket = new Socket()) {
      if (probe.getTcpSocket() != null) {
        socket.connect(
            new InetSocketAddress(address, port(probe.getTcpSocket().getPort())), timeout);
        return true;
      }
      var get = probe.getHttpGet();
      URI uri = URI.create("http://" + address + ":" + port(get.getPort()) + get.getPath());
      var request = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
      request.setConnectTimeout(timeout);
      request.setReadTimeout(timeout);
      try {
        return request.getResponseCode() == HttpURLConnection.HTTP_OK;
      } finally {
        request.disconnect();
      }
    } catch (IOException silent) {
      return false;
    }
  }

  private int port(IntOrString port) {
    return port.getIntVal() != null
        ? port.getIntVal()
        : container.getPorts().stream()
            .filter(named -> port.getStrVal().equals(named.getName()))
            .findFirst()
            .orElseThrow()
            .getContainerPort();
  }

  private static void inThread(Loop loop) {
    new Thread(
            () -> {
              try {
                loop.run();
              } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
              }
            })
        .start();
  }
}
