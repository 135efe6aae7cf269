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

/** Probes a process for as long as it lives: each second until it passes, then at its period. */
final class ReadinessProbe {
  private final Container container;
  private final Probe probe;
  private final String address;
  private volatile boolean passes;

  ReadinessProbe(Pod pod, Process process, Runnable changed) {
    container = pod.getSpec().getContainers().get(0);
    probe = container.getReadinessProbe();
    address = pod.getStatus().getPodIP();
    passes = probe == null;
    if (probe != null) {
      new Thread(() -> watch(process, changed)).start();
    }
  }

  boolean passes() {
    return passes;
  }

  private void watch(Process process, Runnable changed) {
    int failures = 0;
    try {
      while (!process.waitFor(passes ? probe.getPeriodSeconds() : 1, TimeUnit.SECONDS)) {
        failures = answers() ? 0 : failures + 1;
        if (passes ? failures >= probe.getFailureThreshold() : failures == 0) {
          passes = !passes;
          changed.run();
        }
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean answers() {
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
}
