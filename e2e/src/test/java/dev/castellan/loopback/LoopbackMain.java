package dev.castellan.loopback;

import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.nio.file.Path;
import java.util.List;

/**
 * Plays, for a bare API server, as much of the controller manager, the scheduler and one node as
 * Castellan's suites need. Its working directory is the cluster's state.
 */
public final class LoopbackMain {
  static final String NODE = "node";

  private static final String OBJECTS =
      """
      apiVersion: storage.k8s.io/v1
      kind: StorageClass
      metadata: {name: local, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
      provisioner: kubernetes.io/no-provisioner
      reclaimPolicy: Delete
      allowVolumeExpansion: true
      ---
      apiVersion: v1
      kind: Node
      metadata: {name: node, labels: {kubernetes.io/hostname: node, kubernetes.io/os: linux}}
      status:
        addresses: [{type: InternalIP, address: %s}]
        conditions: [{type: Ready, status: "True"}]
      """;

  private LoopbackMain() {}

  /** The one argument is the node's address. */
  public static void main(String[] arguments) throws InterruptedException {
    String host = arguments[0];
    Path state = Path.of("").toAbsolutePath();
    KubernetesClient client =
        new KubernetesClientBuilder()
            .withConfig(new ConfigBuilder().withRequestRetryBackoffLimit(0).build())
            .build();
    Cache cache = new Cache(client);
    VolumeProvisioner volumes = new VolumeProvisioner(client, cache, state.resolve("volumes"));
    List<Runnable> parts =
        List.of(
            new Garbage(client, cache)::collect,
            new Workloads(client, cache)::run,
            new ClaimBinder(client, cache, volumes)::run,
            volumes::run,
            new Scheduler(client, cache)::run,
            new Kubelet(client, cache, state, host)::run,
            new Budgets(client, cache)::run,
            new Network(cache, state.resolve("net"), host)::run);
    client.resourceList(OBJECTS.formatted(host)).create();
    while (true) {
      parts.forEach(Cache::attempt);
      cache.awaitChange();
    }
  }
}
