package dev.castellan.backup.worker.copy;

import dev.castellan.backup.archive.ClusterArchive;
import dev.castellan.backup.pod.Threads;
import dev.castellan.core.backup.WorkerSettings;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicListing;
import org.apache.kafka.common.Uuid;

/** Knows which topics are backed up, and the id of each one's archive. */
public final class TopicWatcher {
  /**
   * @param startedAt the {@link System#nanoTime} before Kafka was asked
   * @param ids each archive's, by topic name
   */
  public record Listing(long startedAt, Map<String, String> ids) {}

  private final Admin admin;
  private final ClusterArchive archive;
  private final WorkerSettings settings;
  private final Set<String> truncated = ConcurrentHashMap.newKeySet();
  private volatile Listing listing = new Listing(System.nanoTime(), Map.of());
  private volatile boolean clusterReplaced;

  public TopicWatcher(Admin admin, ClusterArchive archive, WorkerSettings settings) {
    this.admin = admin;
    this.archive = archive;
    this.settings = settings;
  }

  Listing listing() {
    return listing;
  }

  public boolean isListed(String topic) {
    return listing.ids().containsKey(topic);
  }

  /** Whether another cluster now answers at the same address. */
  public boolean clusterReplaced() {
    return clusterReplaced;
  }

  public synchronized Listing refresh() {
    long startedAt = System.nanoTime();
    Collection<TopicListing> topics = Threads.await(admin.listTopics().listings());
    if (!archive.clusterId().equals(Threads.await(admin.describeCluster().clusterId()))) {
      clusterReplaced = true;
      throw new IllegalStateException("The cluster has a new id, and so gets a new archive.");
    }
    Map<String, String> ids = new HashMap<>();
    for (TopicListing topic : topics) {
      if (topic.topicId().equals(Uuid.ZERO_UUID)) {
        throw new IllegalStateException(
            "Kafka gives its topics no ids. A backup needs Kafka 3.1 or later.");
      }
      if (settings.includes(topic.name())) {
        ids.put(topic.name(), archiveId(topic.topicId().toString()));
      }
    }
    listing = new Listing(startedAt, ids);
    return listing;
  }

  /** Learns of the archives that other workers have ended. */
  public void readTruncated() {
    truncated.addAll(archive.truncated());
  }

  /** Kafka will use offsets of this archive again, so the topic goes on in a new one. */
  void endArchive(String id) {
    archive.markTruncated(id);
    truncated.add(id);
    refresh();
  }

  private String archiveId(String topicId) {
    String id = topicId;
    for (int next = 1; truncated.contains(id); next++) {
      id = topicId + "." + next;
    }
    return id;
  }
}
