package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.DeletionDecision;
import dev.castellan.core.deletion.DeletionRequest;
import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.report.BackupReport.Archive;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.BackupCheck;
import dev.castellan.operator.kafka.BackupStore;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.TopicReading;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.LeaderLease;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Erases the archives that a deleted KafkaTopic asks for. The resource stays until they are gone,
 * so the request outlives the operator.
 */
final class BackupEraser {
  private static final String UNDER_WAY = "The workers are erasing it.";

  /**
   * @param permitted the ids to erase. They are kept for the next attempt, since an archive leaves
   *     the catalog before its last object is gone.
   * @param erased the same, once that is done
   */
  private record Attempt(
      CompletableFuture<List<String>> permitted,
      CompletableFuture<List<String>> erased,
      String state) {}

  private final DeletionContext context;
  private final BackupStore store;
  private final EventRecorder events;
  private final LeaderLease lease;
  private final Map<DeletionRequest, Attempt> attempts = new HashMap<>();

  BackupEraser(
      DeletionContext context, BackupStore store, EventRecorder events, LeaderLease lease) {
    this.context = context;
    this.store = store;
    this.events = events;
    this.lease = lease;
  }

  static Set<String> idsOf(DeletionRequest request) {
    String ids = Annotations.get(request.resource(), Annotations.ERASE_BACKUP);
    return Arrays.stream((ids == null ? "" : ids).split(","))
        .map(String::strip)
        .filter(id -> !id.isEmpty())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** Release once there is nothing left to erase, and Wait until then. */
  DeletionDecision erase(DeletionRequest request) {
    Set<String> ids = idsOf(request);
    if (ids.isEmpty() || !request.admitted()) {
      attempts.remove(request);
      return new DeletionDecision.Release();
    }
    Attempt last = attempts.get(request);
    if (last != null && !last.erased().isDone()) {
      return waitFor(Reason.WAITING_FOR_BACKUP, last.state());
    }
    attempts.remove(request);
    if (last == null) {
      return start(request, ids, UNDER_WAY);
    }
    try {
      return done(request, last.erased().join());
    } catch (CompletionException failure) {
      String cause = BackupCheck.explain(failure);
      return last.permitted().isCompletedExceptionally()
          ? start(request, ids, cause)
          : attempt(request, last.permitted(), cause);
    }
  }

  private DeletionDecision start(DeletionRequest request, Set<String> ids, String state) {
    KafkaCluster cluster = context.cluster();
    if (cluster.spec().backup() == null) {
      return waitFor(Reason.WAITING_FOR_BACKUP, "The KafkaCluster has no spec.backup.");
    }
    String name = request.topicName();
    MarkerSet markers = context.markers().current();
    Tombstone tombstone = markers.tombstone(name);
    TopicReading reading = new TopicReader(context.admin()).read(Set.of(name), Set.of());
    TopicState live = reading.topics().get(name);
    boolean going =
        live != null
            && ids.contains(live.id())
            && (markers.closed(name) != null
                || (tombstone != null && tombstone.topicId().equals(live.id())));
    if (going || (live == null && !reading.gone().contains(name))) {
      return waitFor(Reason.WAITING_FOR_DELETION, "Kafka has yet to delete the topic.");
    }
    if (!lease.confirm()) {
      return waitFor(Reason.WAITING_FOR_BACKUP, TopicDeleter.LEASE_IN_DOUBT);
    }
    if (live != null) {
      // It was restored meanwhile, and needs its backup.
      ids.remove(live.id());
    }
    CompletableFuture<List<String>> permitted =
        store
            .catalog(cluster)
            .thenApply(
                catalog ->
                    ids.stream()
                        .filter(id -> mayErase(request, cluster, id, catalog.archives(), tombstone))
                        .toList());
    return attempt(request, permitted, state);
  }

  private DeletionDecision attempt(
      DeletionRequest request, CompletableFuture<List<String>> permitted, String state) {
    KafkaCluster cluster = context.cluster();
    var erased = permitted.thenCompose(ids -> eraseAll(cluster, ids));
    attempts.put(request, new Attempt(permitted, erased, state));
    return waitFor(Reason.WAITING_FOR_BACKUP, state);
  }

  /** A topic that was deleted before its first checkpoint has objects, but no catalog entry. */
  private static boolean mayErase(
      DeletionRequest request,
      KafkaCluster cluster,
      String id,
      List<Archive> catalog,
      @Nullable Tombstone tombstone) {
    String namespace = request.resource().getMetadata().getNamespace();
    boolean home = namespace.equals(cluster.getMetadata().getNamespace());
    return catalog.stream()
        .filter(archive -> archive.idInKafka().equals(id))
        .findFirst()
        .map(
            archive ->
                archive.topic().equals(request.topicName())
                    && archive.clusterId().equals(cluster.status().clusterId())
                    && (home || namespace.equals(archive.namespace())))
        .orElse(tombstone != null && tombstone.topicId().equals(id) && request.ownsPrefix());
  }

  private CompletableFuture<List<String>> eraseAll(KafkaCluster cluster, List<String> ids) {
    return CompletableFuture.allOf(
            ids.stream().map(id -> store.erase(cluster, id)).toArray(CompletableFuture<?>[]::new))
        .thenApply(done -> ids);
  }

  private DeletionDecision done(DeletionRequest request, List<String> erased) {
    if (!erased.isEmpty()) {
      events.normal(
          context.cluster(),
          "BackupErased",
          "Erased the backup of topic %s (id %s), as namespace %s asked."
              .formatted(
                  request.topicName(),
                  String.join(", ", erased),
                  request.resource().getMetadata().getNamespace()));
    }
    return new DeletionDecision.Release();
  }

  private static DeletionDecision waitFor(Reason reason, String cause) {
    return new DeletionDecision.Wait(
        reason,
        "This resource goes once the topic's backup is erased. %s To keep the backup, remove the annotation %s."
            .formatted(cause, Annotations.ERASE_BACKUP),
        null);
  }
}
