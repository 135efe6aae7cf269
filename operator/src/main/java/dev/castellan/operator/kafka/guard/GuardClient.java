package dev.castellan.operator.kafka.guard;

import dev.castellan.core.marker.ChangeReport;
import dev.castellan.core.marker.ClientReport;
import dev.castellan.core.marker.ClusterUse;
import dev.castellan.core.marker.FormFields;
import dev.castellan.core.marker.RefusalReport;
import dev.castellan.core.marker.UseReport;
import dev.castellan.core.model.Broker;
import dev.castellan.core.traffic.ClusterTraffic;
import dev.castellan.core.traffic.RateWindow;
import dev.castellan.core.traffic.TrafficReport;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import java.net.HttpURLConnection;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the guards of a cluster that Castellan runs what they have seen. It keeps no state. */
public record GuardClient(KafkaConnections connections) {
  private static final Logger LOG = LoggerFactory.getLogger(GuardClient.class);
  private static final Duration TIMEOUT = Duration.ofSeconds(5);

  /** Less than this cannot be told from the time that the answer took. */
  private static final Duration NOTICEABLE_SKEW = Duration.ofSeconds(2);

  /**
   * The use of topics, on this machine's clock. Leaders move, so ask every live broker.
   *
   * @param brokers the host of each, by node id
   * @param topics empty for all of them
   */
  public ClusterUse use(
      KafkaCluster cluster, Map<Integer, String> brokers, Collection<String> topics) {
    FormFields query = new FormFields().with("topics", topics);
    Map<Integer, CompletableFuture<UseReport>> asked = new HashMap<>();
    brokers.forEach(
        (id, host) ->
            asked.put(
                id,
                ask(cluster, host, id, "/v1/use", query)
                    .thenApply(text -> onOurClock(UseReport.parse(text)))));
    return new ClusterUse(answers(asked));
  }

  /** Each partition's bytes per second, from the live brokers. They measure it all the time. */
  public ClusterTraffic traffic(KafkaCluster cluster, List<Broker> brokers, RateWindow window) {
    FormFields query = new FormFields().with("window", window);
    Map<Integer, CompletableFuture<TrafficReport>> asked = new LinkedHashMap<>();
    for (Broker broker : brokers.stream().filter(Broker::alive).toList()) {
      asked.put(
          broker.id(),
          ask(cluster, broker.host(), broker.id(), TrafficReport.PATH, query)
              .thenApply(TrafficReport::parse));
    }
    Map<Integer, TrafficReport> reports = answers(asked);
    return ClusterTraffic.of(
        reports.values(), asked.keySet().stream().filter(id -> !reports.containsKey(id)).toList());
  }

  /** Waits for the guards that were asked, by node id, and leaves out those that do not answer. */
  static <T> Map<Integer, T> answers(Map<Integer, CompletableFuture<T>> asked) {
    Map<Integer, T> reports = new LinkedHashMap<>();
    asked.forEach(
        (id, answer) -> {
          try {
            reports.put(id, answer.join());
          } catch (CompletionException e) {
            LOG.debug("The guard of node {} does not answer", id, e);
          }
        });
    return reports;
  }

  /** The clients that one node has served within a time; empty if its image is too old to say. */
  CompletableFuture<Optional<ClientReport>> clients(
      KafkaCluster cluster, String host, int nodeId, Duration within) {
    return send(
            cluster,
            host,
            nodeId,
            "/v1/clients",
            new FormFields().with("within", within.toMillis()))
        .thenApply(
            response ->
                response.statusCode() == HttpURLConnection.HTTP_NOT_FOUND
                    ? Optional.empty()
                    : Optional.of(ClientReport.parse(body(response, nodeId))));
  }

  /** What one controller has seen since the cursor of its last report. */
  CompletableFuture<ChangeReport> changes(
      KafkaCluster cluster, String host, int nodeId, @Nullable String cursor) {
    return ask(cluster, host, nodeId, "/v1/changes", new FormFields().with("cursor", cursor))
        .thenApply(ChangeReport::parse);
  }

  /** The changes that one node has refused. The cursor acknowledges those of its last report. */
  CompletableFuture<RefusalReport> refusals(
      KafkaCluster cluster, String host, int nodeId, @Nullable String cursor) {
    return ask(cluster, host, nodeId, "/v1/refusals", new FormFields().with("cursor", cursor))
        .thenApply(RefusalReport::parse);
  }

  private CompletableFuture<String> ask(
      KafkaCluster cluster, String host, int nodeId, String path, FormFields query) {
    return send(cluster, host, nodeId, path, query).thenApply(response -> body(response, nodeId));
  }

  private CompletableFuture<HttpResponse<String>> send(
      KafkaCluster cluster, String host, int nodeId, String path, FormFields query) {
    HttpRequest request =
        HttpRequest.newBuilder(connections.guardUri(cluster, host, nodeId).resolve(path))
            .timeout(TIMEOUT)
            .POST(HttpRequest.BodyPublishers.ofString(query.toString()))
            .build();
    return connections
        .guardClient(cluster)
        .sendAsync(request, HttpResponse.BodyHandlers.ofString())
        .orTimeout(2 * TIMEOUT.toSeconds(), TimeUnit.SECONDS);
  }

  private static String body(HttpResponse<String> response, int nodeId) {
    if (response.statusCode() != HttpURLConnection.HTTP_OK) {
      throw new ClusterUnavailableException(
          "The guard of node " + nodeId + " answered " + response.statusCode() + ".");
    }
    return response.body();
  }

  private static UseReport onOurClock(UseReport report) {
    Duration skew = Duration.between(report.at(), Instant.now());
    return skew.abs().compareTo(NOTICEABLE_SKEW) < 0 ? report : report.shift(skew);
  }
}
