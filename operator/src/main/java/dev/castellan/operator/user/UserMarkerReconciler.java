package dev.castellan.operator.user;

import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.access.OrphanedUserPlanner;
import dev.castellan.core.access.UserDecision;
import dev.castellan.core.access.UserPlanner.Planned;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.Marker.ClientsCa;
import dev.castellan.core.marker.Marker.Declared;
import dev.castellan.core.tenant.DeclaredTopics;
import dev.castellan.crds.cluster.Listener.Authentication;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kubernetes.ResourceCache;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the markers that concern all users of a cluster. What fails is done by a later reconcile.
 */
record UserMarkerReconciler(ResourceCache<KafkaTopic> topics, MarkerCache markers) {
  private static final Logger LOG = LoggerFactory.getLogger(UserMarkerReconciler.class);

  /**
   * Marks the topics that tenants must not reach although they have no owner marker yet.
   *
   * @return whether any marker changed
   */
  boolean declareTopics(UserBatch batch, List<Planned> users) {
    if (batch.isPaused()) {
      return false;
    }
    Map<String, String> prefixes = new HashMap<>();
    for (Planned planned : users) {
      if (planned.decision() instanceof UserDecision.Confine tenant) {
        prefixes.put(planned.user().getMetadata().getNamespace(), tenant.prefix());
      }
    }
    Map<String, Declared> wanted =
        prefixes.isEmpty()
            ? Map.of()
            : DeclaredTopics.of(
                batch.topicsIn(topics), markers.current(), prefixes, batch::tenancy);
    List<Declared> present = markers.current().all(Declared.class);
    if (present.size() == wanted.size()
        && present.stream().allMatch(one -> one.equals(wanted.get(one.topic())))) {
      return false;
    }
    warn(markers.put(wanted.values()));
    warn(markers.remove(present.stream().filter(one -> !wanted.containsKey(one.topic())).toList()));
    return true;
  }

  /**
   * The first such marker makes the guard refuse the certificates of users that have none, so it
   * waits until all have theirs. After that it follows the CA, which a pause does not stop.
   */
  void recordClientsCa(UserBatch batch, List<Planned> users) {
    ClientsCa before = markers.current().clientsCa();
    if (ClientAccess.listenersForUsers(batch.cluster).stream()
            .noneMatch(listener -> listener.authentication() == Authentication.MTLS)
        || (before == null
            && (batch.isPaused()
                || users.stream().anyMatch(user -> user.lacksMarker(markers.current()))))) {
      return;
    }
    try {
      ClientsCa wanted = UserMarkerBuilder.of(batch.certificates.clientsCa(), before);
      if (!wanted.equals(before)) {
        warn(markers.put(List.of(wanted)));
      }
    } catch (ClusterUnavailableException | KubernetesClientException unreadable) {
      LOG.debug("Cannot read the clients CA; the cluster's status says why", unreadable);
    }
  }

  void removeObsolete(UserBatch batch) {
    List<Marker.User> obsolete = OrphanedUserPlanner.obsolete(markers.current());
    if (!obsolete.isEmpty() && !batch.isPaused()) {
      warn(markers.remove(obsolete));
    }
  }

  private static void warn(Map<Marker, Throwable> failures) {
    failures.values().stream()
        .findFirst()
        .ifPresent(
            cause ->
                LOG.warn(
                    "Kafka did not take {} markers, which will be tried again: {}",
                    failures.size(),
                    cause.toString()));
  }
}
