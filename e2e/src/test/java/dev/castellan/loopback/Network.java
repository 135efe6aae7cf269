package dev.castellan.loopback;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServicePort;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Writes the tables of names and Service routes that e2e/lib/loopback-net.c reads. The API server
 * refuses loopback addresses in EndpointSlices, so this goes by the pods themselves.
 */
final class Network {
  /** The Service `kubernetes`. */
  static final String API_ADDRESS = "127.96.0.1";

  private final Cache cache;
  private final Path tables;
  private final String apiServer;
  private final Duration dnsCache;
  private final Map<String, Instant> staleUntil = new HashMap<>();
  private Map<String, String> written = Map.of();

  Network(Cache cache, Path tables, String apiServer, Duration dnsCache) {
    this.cache = cache;
    this.tables = tables;
    this.apiServer = apiServer;
    this.dnsCache = dnsCache;
  }

  void run() {
    Map<String, String> files = new HashMap<>();
    files.put("routes/" + API_ADDRESS + ":443", apiServer);
    cache.each(Service.class, service -> describe(service, files));
    written.forEach(
        (name, text) -> {
          if (name.startsWith("names/") && !text.equals(files.get(name)) && isCached(name)) {
            files.put(name, text);
          } else {
            staleUntil.remove(name);
          }
        });
    files.forEach(
        (name, text) -> {
          if (!text.equals(written.get(name))) {
            Disk.write(tables.resolve(name), text);
          }
        });
    written.keySet().stream()
        .filter(name -> !files.containsKey(name))
        .forEach(name -> Disk.delete(tables.resolve(name)));
    written = files;
  }

  /** The worst case: someone asked for the name just before it changed. */
  private boolean isCached(String name) {
    Instant now = Instant.now();
    return now.isBefore(staleUntil.computeIfAbsent(name, changed -> now.plus(dnsCache)));
  }

  private void describe(Service service, Map<String, String> files) {
    if (service.getSpec().getSelector().isEmpty()) {
      return;
    }
    boolean any = Boolean.TRUE.equals(service.getSpec().getPublishNotReadyAddresses());
    List<Pod> pods =
        cache.pods(service, service.getSpec().getSelector()).stream()
            .filter(pod -> pod.getStatus().getPodIP() != null)
            .filter(pod -> any || (Readiness.isPodReady(pod) && !pod.isMarkedForDeletion()))
            .toList();
    String name =
        service.getMetadata().getName() + "." + service.getMetadata().getNamespace() + ".svc";
    String address = service.getSpec().getClusterIP();
    if (address.equals("None")) {
      files.put("names/" + name, addresses(pods, ""));
      for (Pod pod : pods) {
        files.put("names/" + pod.getSpec().getHostname() + "." + name, pod.getStatus().getPodIP());
      }
      return;
    }
    files.put("names/" + name, address);
    for (ServicePort port : service.getSpec().getPorts()) {
      String targets = addresses(pods, ":" + port.getTargetPort().getValue());
      files.put("routes/" + address + ":" + port.getPort(), targets);
      if (port.getNodePort() != null) {
        for (Machine machine : Machine.ALL) {
          files.put("routes/" + machine.internalAddress() + ":" + port.getNodePort(), targets);
          files.put("routes/" + machine.externalAddress() + ":" + port.getNodePort(), targets);
        }
      }
    }
  }

  private static String addresses(List<Pod> pods, String suffix) {
    return pods.stream()
        .map(pod -> pod.getStatus().getPodIP() + suffix)
        .sorted()
        .collect(Collectors.joining("\n"));
  }
}
