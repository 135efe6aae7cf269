package dev.castellan.loopback;

import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Plays the kubelets, the network and the storage driver for a real control plane. Its working
 * directory is the cluster's state.
 */
public final class LoopbackMain {
  private LoopbackMain() {}

  /**
   * The arguments are the API server's address and port, the seconds for which a name keeps its old
   * answer, and the seconds between two refreshes of a pod's mounted files.
   */
  public static void main(String[] arguments) throws InterruptedException {
    String apiServer = arguments[0];
    Duration dnsCache = Duration.ofSeconds(Long.parseLong(arguments[1]));
    Duration syncPeriod = Duration.ofSeconds(Long.parseLong(arguments[2]));
    Path state = Path.of("").toAbsolutePath();
    KubernetesClient client =
        new KubernetesClientBuilder()
            .withConfig(new ConfigBuilder().withRequestRetryBackoffLimit(0).build())
            .build();
    Cache cache = new Cache(client);
    VolumeProvisioner volumes = new VolumeProvisioner(client, cache, state.resolve("volumes"));
    volumes.register();
    List<Runnable> parts = new ArrayList<>();
    parts.add(new Network(cache, state.resolve("net"), apiServer, dnsCache)::run);
    parts.add(volumes::run);
    for (Machine machine : Machine.ALL) {
      NodeHeartbeat heartbeat = new NodeHeartbeat(client, machine);
      heartbeat.register();
      parts.add(new Kubelet(client, cache, state, machine, heartbeat, syncPeriod)::run);
    }
    while (true) {
      parts.forEach(Cache::attempt);
      cache.awaitChange();
    }
  }
}
