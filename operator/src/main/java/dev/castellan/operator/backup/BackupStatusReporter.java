package dev.castellan.operator.backup;

import dev.castellan.core.backup.BackupHealth;
import dev.castellan.core.backup.DesiredBackup;
import dev.castellan.core.backup.WorkerApi;
import dev.castellan.core.text.NameList;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Condition;
import dev.castellan.crds.cluster.BackupStatus;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.operator.kubernetes.StatusConditions;
import dev.castellan.operator.kubernetes.StatusWriter;
import dev.castellan.operator.kubernetes.WritePriority;
import dev.castellan.operator.workload.StatefulSetEvents;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Asks one cluster's workers how far they are, and writes BackedUp, status.backup and the metrics.
 */
final class BackupStatusReporter implements AutoCloseable {
  private final WorkloadWriter writer;
  private final WorkerClient workers;
  private final ExternalTopicsReader topics;
  private final StatusWriter status;
  private final BackupGauges gauges;

  /** The first worker's pod and an external cluster's topics, when it last took them. */
  private List<Object> sent = List.of();

  private @Nullable String clusterId;

  BackupStatusReporter(
      WorkloadWriter writer,
      WorkerClient workers,
      ExternalTopicsReader topics,
      StatusWriter status,
      BackupGauges gauges) {
    this.writer = writer;
    this.workers = workers;
    this.topics = topics;
    this.status = status;
    this.gauges = gauges;
  }

  /** Blocks for a bounded time. */
  void report(KafkaCluster cluster) {
    BackupWorkload workload = BackupWorkload.workers(cluster);
    List<Pod> pods = workers.pods().of(workload);
    Optional<Pod> firstPod = pods.stream().filter(WorkerClient::isFirst).findFirst();
    WorkerApi.ExternalTopics external =
        cluster.spec().external() == null ? null : topics.read(cluster);
    List<Object> sending =
        Arrays.asList(firstPod.map(pod -> pod.getMetadata().getResourceVersion()), external);
    var request = new WorkerApi.StateRequest(sending.equals(sent) ? null : external);
    List<CompletableFuture<WorkerApi.State>> asked =
        pods.stream().map(pod -> workers.state(workload, pod, request)).toList();

    List<String> problems = new ArrayList<>();
    WorkerApi.State first = null;
    for (int i = 0; i < pods.size(); i++) {
      Pod pod = pods.get(i);
      try {
        WorkerApi.State state = asked.get(i).join();
        problems.addAll(state.problems());
        first = WorkerClient.isFirst(pod) ? state : first;
      } catch (CompletionException failure) {
        problems.add(
            BackupPods.fault(pod, DesiredBackup.FIELD)
                .map(ReadyCondition::message)
                .orElse(
                    String.valueOf(
                        Objects.requireNonNullElse(failure.getCause(), failure).getMessage())));
      }
    }
    if (firstPod.isEmpty()) {
      problems.add(whyNoPod(workload));
    }
    sent = first == null ? List.of() : sending;
    write(
        cluster,
        firstPod.map(pod -> Annotations.get(pod, BackupPodTemplate.DESTINATION)),
        first,
        problems);
  }

  private void write(
      KafkaCluster cluster,
      Optional<String> destination,
      WorkerApi.@Nullable State first,
      List<String> problems) {
    KafkaClusterStatus before =
        Objects.requireNonNullElse(status.latest(cluster), KafkaClusterStatus.EMPTY);
    // A cluster that was lost and has started over gets an archive of its own.
    boolean sameCluster = clusterId == null || clusterId.equals(before.clusterId());
    clusterId = before.clusterId();
    BackupStatus last =
        Optional.ofNullable(before.backup())
            .filter(known -> sameCluster)
            .filter(known -> destination.isEmpty() || destination.get().equals(known.destination()))
            .orElse(new BackupStatus(destination.orElse(null), null, null));
    Instant until =
        first != null
            ? first.recoverableUntil()
            : Optional.ofNullable(last.recoverableUntil()).map(Instant::parse).orElse(null);
    List<BackupStatus.Gap> known = Objects.requireNonNullElse(last.gaps(), List.of());
    List<BackupStatus.Gap> gaps =
        first == null
            ? known
            : first.gaps().stream()
                .map(
                    one ->
                        new BackupStatus.Gap(
                            one.topic(), one.gap().partition(), one.gap().from(), one.gap().to()))
                .toList();
    List<BackupStatus.Gap> fresh = gaps.stream().filter(gap -> !known.contains(gap)).toList();
    if (!fresh.isEmpty()) {
      writer
          .events()
          .warning(
              cluster,
              "BackupGap",
              "Kafka removed records before they were copied, so the backup has a gap: %s. Keep those topics' records longer than the backup can be behind."
                  .formatted(
                      NameList.some(
                          fresh,
                          5,
                          gap ->
                              "%s-%d from offset %d to %d"
                                  .formatted(
                                      gap.topic(), gap.partition(), gap.from(), gap.to() - 1))));
    }

    Instant now = writer.clock().instant();
    Duration maxLag = DesiredBackup.maxLagOf(cluster);
    BackupHealth health = BackupHealth.of(until, first, problems, maxLag, now);
    if (!health.backedUp()
        && Condition.holding(before.conditions(), BackupStatus.BACKED_UP).isPresent()) {
      writer.events().warning(cluster, "BackupBehind", health.message());
    }
    gauges.show(until, first, maxLag);
    // Rounded down, so that it promises no more than the store holds.
    var backup =
        new BackupStatus(
            last.destination(),
            until == null ? null : until.truncatedTo(ChronoUnit.SECONDS).toString(),
            gaps.isEmpty() ? null : gaps);
    List<Condition> conditions =
        StatusConditions.with(
            Objects.requireNonNullElse(before.conditions(), List.of()),
            BackupStatus.BACKED_UP,
            health.backedUp(),
            health.reason(),
            health.message(),
            Objects.requireNonNullElse(cluster.getMetadata().getGeneration(), 0L),
            now);
    status.update(
        cluster,
        WritePriority.READINESS,
        KafkaClusterStatus.EMPTY,
        latest ->
            latest.withBackup(
                backup, Condition.find(conditions, BackupStatus.BACKED_UP).orElseThrow()));
  }

  private String whyNoPod(BackupWorkload workload) {
    String waiting =
        "The worker %s-0 has no pod. It gets one once a broker is ready and the condition Ready names no fault in spec.backup."
            .formatted(workload.name());
    try {
      return writer
          .objects(workload, DesiredBackup.FIELD)
          .findOwn(StatefulSet.class, workload.name())
          .map(
              set ->
                  StatefulSetEvents.creationFailure(writer.client(), set, "spec.backup's")
                      .map(ReadyCondition::message)
                      .orElse("The worker %s-0 has no pod yet.".formatted(workload.name())))
          .orElse(waiting);
    } catch (KubernetesClientException unreadable) {
      return waiting;
    }
  }

  @Override
  public void close() {
    gauges.close();
  }
}
