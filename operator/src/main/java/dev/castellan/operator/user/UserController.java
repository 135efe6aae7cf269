package dev.castellan.operator.user;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.batch.BatchController;
import dev.castellan.operator.batch.WorkQueue;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.ResourceCache;
import dev.castellan.operator.pki.CertificateExpiryGauges;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reconciles all users of one cluster whenever one changes, since they compete for principals. */
final class UserController extends BatchController<KafkaUser, WorkQueue> {
  private static final Logger LOG = LoggerFactory.getLogger(UserController.class);

  /** The queue's only key. */
  private static final String ALL_USERS = "*";

  /** How often Kafka is compared with the specs when nothing else happens. */
  private static final Duration INTERVAL = Duration.ofSeconds(5);

  /** Between reconciles, so that a burst of changes shares one. */
  private static final Duration PAUSE = Duration.ofMillis(200);

  private final ClusterKey key;
  private final Clock clock;
  private final ClusterCache clusters;
  private final CertificateExpiryGauges gauges;
  private final UserReconciler reconciler;
  private final Map<String, KafkaUser> users = new HashMap<>();

  UserController(
      KafkaCluster cluster,
      Clock clock,
      ClusterCache clusters,
      CertificateExpiryGauges gauges,
      UserReconciler reconciler) {
    super("users", cluster, new WorkQueue(clock));
    this.key = ClusterKey.of(cluster);
    this.clock = clock;
    this.clusters = clusters;
    this.gauges = gauges;
    this.reconciler = reconciler;
    // A cluster without KafkaUsers may still hold users whose resources are gone.
    queue.add(ALL_USERS);
  }

  @Override
  protected void track(KafkaUser user) {
    users.put(ResourceCache.idOf(user), user);
    queue.add(ALL_USERS);
  }

  @Override
  protected void untrack(KafkaUser user) {
    users.remove(ResourceCache.idOf(user));
    queue.add(ALL_USERS);
  }

  @Override
  protected void clusterChanged(KafkaCluster cluster) {
    queue.add(ALL_USERS);
  }

  /** For any thread. */
  void topicChanged(KafkaTopic topic) {
    inbox.add(
        () -> {
          if (reconciler.dependsOn(topic)) {
            queue.add(ALL_USERS);
          }
        });
  }

  @Override
  protected void reconcile(List<String> batch) throws InterruptedException {
    if (batch.isEmpty()) {
      return;
    }
    queue.addAt(clock.instant().plus(INTERVAL), ALL_USERS);
    gauges.show(key, certificateExpiries());
    // From the cache, which knows of a pause before the message about it arrives.
    KafkaCluster cluster = clusters.get(key).filter(this::serves).orElse(null);
    if (cluster != null && reconciler.reconcile(cluster, List.copyOf(users.values()))) {
      queue.add(ALL_USERS);
    }
    Thread.sleep(PAUSE.toMillis());
  }

  @Override
  protected void failed(List<String> batch, RuntimeException failure) {
    LOG.warn("Could not reconcile the users, and will try again", failure);
  }

  private Map<String, Instant> certificateExpiries() {
    Map<String, Instant> expiries = new HashMap<>();
    for (KafkaUser user : users.values()) {
      String expires = user.status().certificateExpires();
      if (expires != null && !user.isMarkedForDeletion()) {
        expiries.put("user/" + user.status().principal(), Instant.parse(expires));
      }
    }
    return expiries;
  }

  @Override
  public void close() {
    super.close();
    gauges.show(key, Map.of());
  }
}
