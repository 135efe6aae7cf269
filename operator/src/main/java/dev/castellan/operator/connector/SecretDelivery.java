package dev.castellan.operator.connector;

import dev.castellan.core.connect.pod.WorkerPodLayout;
import dev.castellan.core.workload.PodDiagnosis;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Labels;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.operator.workload.MergePatches;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Asks each worker which versions its kubelet has mounted. */
record SecretDelivery(KubernetesClient client, Clock clock) {
  /** On a pod: any change makes the kubelet refresh its files now, and not within a minute. */
  private static final String REFRESH = "castellan.dev/connector-secrets";

  /** The kubelet may see the pod's change before the Secret's, so it is told again this often. */
  private static final int REFRESH_SECONDS = 5;

  private static final Duration TIMEOUT = Duration.ofSeconds(2);

  /** Most operators never need it. */
  private static final class Http {
    static final HttpClient CLIENT =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .connectTimeout(TIMEOUT)
            .build();
  }

  /** The workers that lack one of these versions, or do not say. Their kubelets are prompted. */
  List<String> workersWithout(KafkaConnect connect, Set<String> versions) {
    List<Pod> running =
        client
            .pods()
            .inNamespace(connect.getMetadata().getNamespace())
            .withLabels(Labels.ofConnect(connect.getMetadata().getName()))
            .list()
            .getItems()
            .stream()
            .filter(pod -> !pod.isMarkedForDeletion() && pod.getStatus() != null)
            .filter(pod -> "Running".equals(pod.getStatus().getPhase()))
            .filter(pod -> pod.getStatus().getPodIP() != null)
            .toList();
    List<CompletableFuture<Boolean>> answers =
        running.stream().map(pod -> has(pod, versions)).toList();
    String now = Long.toString(clock.instant().getEpochSecond() / REFRESH_SECONDS);
    List<String> lacking = new ArrayList<>();
    for (int i = 0; i < running.size(); i++) {
      Pod pod = running.get(i);
      if (!answers.get(i).join()) {
        lacking.add(pod.getMetadata().getName());
        if (!now.equals(Annotations.get(pod, REFRESH))) {
          MergePatches.annotate(client, pod, Map.of(REFRESH, now));
        }
      }
    }
    return lacking;
  }

  /**
   * A worker that is down holds nothing up. It runs no task, and one that starts too soon fails.
   */
  private static CompletableFuture<Boolean> has(Pod pod, Set<String> versions) {
    String address = pod.getStatus().getPodIP();
    URI uri =
        URI.create(
            "http://%s:%d%s"
                .formatted(
                    address.contains(":") ? "[" + address + "]" : address,
                    WorkerPodLayout.HEALTH_PORT,
                    WorkerPodLayout.SECRET_VERSIONS_PATH));
    return Http.CLIENT
        .sendAsync(
            HttpRequest.newBuilder(uri).timeout(TIMEOUT).build(),
            HttpResponse.BodyHandlers.ofString())
        .thenApply(answer -> answer.body().lines().toList().containsAll(versions))
        .orTimeout(2 * TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
        .exceptionally(silent -> !new PodDiagnosis(pod).ready());
  }
}
