package dev.castellan.operator.backup;

import dev.castellan.core.backup.CatalogEntry;
import dev.castellan.core.backup.WorkerApi;
import dev.castellan.core.report.BackupReport;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.BackupStore;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;

/** Asks a cluster's workers what the store holds. */
record WorkerClient(BackupPods pods, ExecutorService threads) implements BackupStore {
  private static final Duration QUICK = Duration.ofSeconds(5);
  private static final Duration FROM_STORE = Duration.ofSeconds(25);

  @Override
  public CompletableFuture<Map<String, String>> missing(
      KafkaCluster cluster, List<TopicEnds> topics) {
    var request =
        new WorkerApi.VerifyRequest(
            topics.stream()
                .map(one -> new WorkerApi.TopicEnd(one.topic(), one.topicId(), one.endOffsets()))
                .toList());
    return ask(cluster, WorkerApi.VERIFY, request, WorkerApi.Outcomes.class, QUICK)
        .thenApply(
            outcomes -> {
              Map<String, String> missing = new HashMap<>();
              topics.forEach(
                  topic ->
                      waitsFor(outcomes, topic.topicId())
                          .ifPresent(detail -> missing.put(topic.topicId(), detail)));
              return missing;
            });
  }

  @Override
  public CompletableFuture<Catalog> catalog(KafkaCluster cluster) {
    return ask(
            cluster,
            WorkerApi.CATALOG,
            new WorkerApi.CatalogRequest(null),
            WorkerApi.Catalog.class,
            FROM_STORE)
        .thenApply(
            catalog ->
                new Catalog(
                    catalog.topics().stream().map(WorkerClient::archive).toList(),
                    catalog.problems()));
  }

  @Override
  public CompletableFuture<Void> erase(KafkaCluster cluster, String topicId) {
    return ask(
            cluster,
            WorkerApi.ERASE,
            new WorkerApi.EraseRequest(List.of(topicId)),
            WorkerApi.Outcomes.class,
            QUICK)
        .thenAccept(
            outcomes ->
                waitsFor(outcomes, topicId)
                    .ifPresent(
                        detail -> {
                          throw new PodCallException(detail, null);
                        }));
  }

  CompletableFuture<WorkerApi.State> state(
      BackupWorkload workers, Pod pod, WorkerApi.StateRequest request) {
    return CompletableFuture.supplyAsync(
        () -> pods.call(workers, pod, WorkerApi.STATE, request, WorkerApi.State.class, QUICK),
        threads);
  }

  /** The worker that writes the checkpoints. */
  static boolean isFirst(Pod pod) {
    return pod.getMetadata().getName().endsWith("-0");
  }

  private <T> CompletableFuture<T> ask(
      KafkaCluster cluster, String path, Object request, Class<T> answer, Duration timeout) {
    BackupWorkload workers = BackupWorkload.workers(cluster);
    return CompletableFuture.supplyAsync(
        () -> {
          Pod first =
              pods.of(workers).stream()
                  .filter(WorkerClient::isFirst)
                  .findFirst()
                  .orElseThrow(
                      () ->
                          new PodCallException(
                              "The backup's worker %s-0 does not run; see the KafkaCluster's conditions."
                                  .formatted(workers.name()),
                              null));
          return pods.call(workers, first, path, request, answer, timeout);
        },
        threads);
  }

  private static Optional<String> waitsFor(WorkerApi.Outcomes outcomes, String topicId) {
    WorkerApi.Outcome outcome =
        outcomes
            .byTopicId()
            .getOrDefault(
                topicId,
                WorkerApi.Outcome.waiting("The backup's worker says nothing about the topic."));
    return outcome.done() ? Optional.empty() : Optional.of(outcome.detail());
  }

  private static BackupReport.Archive archive(CatalogEntry entry) {
    return new BackupReport.Archive(
        entry.topic(),
        entry.topicId(),
        entry.clusterId(),
        entry.cluster(),
        entry.owner(),
        entry.from().toString(),
        Objects.toString(entry.until(), null),
        entry.deletedAt() != null,
        entry.bytes(),
        entry.gaps().size());
  }
}
