package dev.castellan.backup.archive;

import dev.castellan.backup.store.ObjectStore;
import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.CatalogEntry;
import dev.castellan.core.backup.Checkpoint;
import dev.castellan.core.backup.ClusterSummary;
import dev.castellan.core.backup.WorkerApi;
import dev.castellan.core.settings.Globs;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The archives of all clusters in one destination. */
public record Archives(ObjectStore store) {
  private static final String VERSION = "v1/";

  public List<String> clusterIds() {
    return store.directories(VERSION);
  }

  public ClusterArchive cluster(String clusterId) {
    return new ClusterArchive(store, clusterId, VERSION + clusterId + "/");
  }

  /**
   * @param glob null for all topics
   */
  public WorkerApi.Catalog catalog(@Nullable String glob) {
    List<CatalogEntry> entries = new ArrayList<>();
    List<String> problems = new ArrayList<>();
    for (String clusterId : clusterIds()) {
      try {
        ClusterArchive cluster = cluster(clusterId);
        Optional<ClusterSummary> summary = cluster.summary();
        cluster
            .latest()
            .ifPresent(
                latest ->
                    latest.topics().values().stream()
                        .filter(topic -> glob == null || Globs.matches(glob, topic.name()))
                        .forEach(topic -> entries.add(entry(clusterId, summary, latest, topic))));
      } catch (DamagedArchiveException damaged) {
        problems.add(String.valueOf(damaged.getMessage()));
      }
    }
    entries.sort(Comparator.comparing(CatalogEntry::topic).thenComparing(CatalogEntry::from));
    return new WorkerApi.Catalog(entries, problems);
  }

  private static CatalogEntry entry(
      String clusterId, Optional<ClusterSummary> summary, Checkpoint latest, ArchivedTopic topic) {
    return new CatalogEntry(
        clusterId,
        summary.map(cluster -> cluster.namespace() + "/" + cluster.name()).orElse(""),
        topic.name(),
        topic.id(),
        topic.settings().owner(),
        topic.partitions().size(),
        summary
            .map(ClusterSummary::since)
            .filter(topic.firstSeen()::isBefore)
            .orElse(topic.firstSeen()),
        latest.recoverableUntil(topic).orElse(null),
        topic.deletedAt(),
        topic.records(),
        topic.bytes(),
        topic.gaps());
  }
}
