package dev.castellan.backup.restore;

import dev.castellan.backup.archive.Archives;
import dev.castellan.backup.archive.ClusterArchive;
import dev.castellan.backup.archive.TopicArchive;
import dev.castellan.backup.store.ParallelRequests;
import dev.castellan.core.backup.Checkpoint;
import dev.castellan.core.backup.ClusterSummary;
import dev.castellan.core.restore.BackupWait;
import dev.castellan.core.restore.CutPlanner;
import dev.castellan.core.restore.RestoreException;
import dev.castellan.core.restore.RestorePoint;
import dev.castellan.core.restore.RestoreProgress;
import dev.castellan.core.restore.RestoreRequest;
import dev.castellan.core.restore.RestoreTopicSettings;
import dev.castellan.core.restore.SourceCluster;
import dev.castellan.core.restore.SourceClusters;
import dev.castellan.core.restore.SourceSelector;
import dev.castellan.core.restore.SourceTopic;
import dev.castellan.core.restore.TopicCut;
import dev.castellan.core.text.NameList;
import dev.castellan.core.text.PrintableText;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Reads what the decisions in {@code core.restore} need, and finds the objects. */
record RestorePlanner(Archives archives, TargetCluster target, RestoreRequest request) {
  private static final int TOPICS_AT_ONCE = 4;

  RestorePlan plan() {
    String ownId = target.id();
    String point = request.point();
    List<SourceTopic> sources;
    if (point == null) {
      Instant now = Instant.now();
      List<SourceCluster> clusters = SourceClusters.readable(request, ownId, latest(), now);
      sources = new BackupWait(new SourceSelector(request, ownId, clusters), now).sources();
      requireEmptyTargets(sources);
    } else {
      sources = new SourceSelector(request, ownId, at(point)).select();
    }
    List<TopicCut> cuts = new ArrayList<>();
    sources.stream()
        .collect(Collectors.groupingBy(source -> source.cluster().id()))
        .values()
        .forEach(ofCluster -> cuts.addAll(cuts(ofCluster)));
    cuts.sort(Comparator.comparing(cut -> cut.source().target()));
    List<RestorePlan.Topic> topics = new ArrayList<>();
    ParallelRequests.map(cuts, TOPICS_AT_ONCE, cut -> topic(cut, ownId)).forEach(topics::add);
    return new RestorePlan(point == null ? RestorePoint.of(sources) : point, topics);
  }

  private List<SourceCluster> latest() {
    List<String> ids = archives.clusterIds();
    String wanted = request.sourceClusterId();
    if (ids.isEmpty()) {
      throw RestoreException.stalled(
          "There is no backup in %s. Check the destination.",
          archives.store().location().destination());
    }
    if (wanted != null && !ids.contains(wanted) && request.tenant() == null) {
      throw RestoreException.stalled(
          "spec.sourceClusterId is %s, but the backup has only %s. Create a KafkaRestore with one of these.",
          PrintableText.quote(wanted), NameList.some(ids));
    }
    return ids.stream()
        .filter(id -> wanted == null || wanted.equals(id))
        .map(archives::cluster)
        .flatMap(archive -> archive.latest().map(latest -> cluster(archive, latest)).stream())
        .toList();
  }

  private List<SourceCluster> at(String point) {
    List<SourceCluster> clusters = new ArrayList<>();
    for (RestorePoint one : RestorePoint.parse(point)) {
      ClusterArchive archive = archives.cluster(one.clusterId());
      Checkpoint checkpoint = archive.withoutErased(archive.checkpoint(one.checkpoint()));
      clusters.add(cluster(archive, checkpoint.withUnchangedUntil(one.unchangedUntil())));
    }
    return clusters;
  }

  private static SourceCluster cluster(ClusterArchive archive, Checkpoint latest) {
    Optional<ClusterSummary> summary = archive.summary();
    return new SourceCluster(
        archive.clusterId(),
        summary.map(one -> one.namespace() + "/" + one.name()).orElse("unnamed"),
        summary.map(ClusterSummary::since).orElse(Instant.MIN),
        latest);
  }

  private void requireEmptyTargets(List<SourceTopic> sources) {
    List<String> filled =
        target
            .logs(target.existing(sources.stream().map(SourceTopic::target).toList()).values())
            .entrySet()
            .stream()
            .filter(log -> log.getValue().size() > 0)
            .map(log -> log.getKey().topic())
            .distinct()
            .sorted()
            .toList();
    if (!filled.isEmpty()) {
      throw RestoreException.stalled(
          "%s already %s records, and a restore writes only into an empty topic. Create a KafkaRestore with an entry {name: TOPIC, as: OTHER} in spec.topics, which also takes the topic out of any glob.",
          NameList.some(filled), filled.size() == 1 ? "holds" : "hold");
    }
  }

  private List<TopicCut> cuts(List<SourceTopic> ofCluster) {
    CutPlanner planner = new CutPlanner(request);
    Instant until = request.until();
    SourceCluster cluster = ofCluster.get(0).cluster();
    ClusterArchive archive = archives.cluster(cluster.id());
    if (until == null) {
      return planner.whole(
          ofCluster,
          time ->
              time.isBefore(cluster.latest().time())
                  ? archive.checkpointTimes(time).findFirst().map(archive::checkpoint)
                  : Optional.empty());
    }
    List<Instant> later =
        archive
            .checkpointTimes(cluster.latest().time())
            .takeWhile(until::isBefore)
            .collect(Collectors.toCollection(ArrayList::new));
    Collections.reverse(later);
    if (!later.isEmpty() && !until.isBefore(cluster.since())) {
      // The listing would pass over a missing checkpoint on either side of the time.
      Optional.ofNullable(archive.checkpoint(later.get(0)).previous())
          .ifPresent(archive::checkpoint);
    }
    Instant last = Collections.min(List.of(until, cluster.latest().time()));
    return planner.until(
        until,
        ofCluster,
        archive.checkpointTimes(last).map(archive::checkpoint).iterator(),
        later.stream().map(archive::checkpoint).iterator());
  }

  private RestorePlan.Topic topic(TopicCut cut, String ownClusterId) {
    SourceTopic source = cut.source();
    String clusterId = source.cluster().id();
    TopicArchive archive = archives.cluster(clusterId).topic(source.topic().id());
    return new RestorePlan.Topic(
        new RestoreProgress.Topic(
            source.topic().name(),
            clusterId,
            source.topic().id(),
            source.target(),
            source.named(),
            cut.partitions().size(),
            cut.settings().replicationFactor(),
            RestoreTopicSettings.lasting(cut.settings(), clusterId.equals(ownClusterId))),
        cut,
        archive,
        archive.plan(source.topic(), cut.offsets()));
  }
}
