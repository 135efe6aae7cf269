package dev.castellan.operator.cluster.live;

import dev.castellan.core.launch.NodeReport;
import dev.castellan.core.launch.PodLayout;
import io.fabric8.kubernetes.api.model.Pod;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The launchers in Kafka pods, which answer even when Kafka does not. */
@FunctionalInterface
public interface LauncherClient {
  /** The reports of those that answer, by pod name. */
  Map<String, NodeReport> ask(Collection<Pod> pods);

  /** Asks each pod at its own address, all at once. */
  static LauncherClient overHttp(int port) {
    Duration timeout = Duration.ofSeconds(2);
    HttpClient http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .connectTimeout(timeout)
            .build();
    return pods -> {
      Map<String, CompletableFuture<Optional<NodeReport>>> answers = new HashMap<>();
      for (Pod pod : pods) {
        address(pod, port)
            .ifPresent(
                uri ->
                    answers.put(
                        pod.getMetadata().getName(),
                        http.sendAsync(
                                HttpRequest.newBuilder(uri).timeout(timeout).build(),
                                HttpResponse.BodyHandlers.ofString())
                            .thenApply(response -> NodeReport.parse(response.body()))
                            .orTimeout(2 * timeout.toMillis(), TimeUnit.MILLISECONDS)
                            .exceptionally(silent -> Optional.empty())));
      }
      Map<String, NodeReport> reports = new HashMap<>();
      answers.forEach((pod, answer) -> answer.join().ifPresent(report -> reports.put(pod, report)));
      return reports;
    };
  }

  /** Only while the pod runs: a finished pod's address may be another's by now. */
  private static Optional<URI> address(Pod pod, int port) {
    if (pod.getStatus() == null
        || pod.getStatus().getPodIP() == null
        || !"Running".equals(pod.getStatus().getPhase())) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          new URI(
              "http", null, pod.getStatus().getPodIP(), port, PodLayout.REPORT_PATH, null, null));
    } catch (URISyntaxException malformed) {
      return Optional.empty();
    }
  }
}
