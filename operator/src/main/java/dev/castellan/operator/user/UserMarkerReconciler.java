package dev.castellan.operator.user;

import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.access.OrphanedUserPlanner;
import dev.castellan.core.access.UserDecision;
import dev.castellan.core.access.UserPlanner.Planned;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.Marker.ClientsCa;
import dev.castellan.core.marker.Marker.Declared;
import dev.castellan.core.tenant.DeclaredTopics;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Listener.Authentication;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.Kube;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the markers that concern all users of a cluster. What fails is done by a later pass. */
record UserMarkerReconciler(Kube kube, KafkaCluster cluster, MarkerCache markers) {
  private static final Logger LOG = LoggerFactory.getLogger(UserMarkerReconciler.class);

  /**
   * Marks the topics that tenants must not reach although they have no owner marker yet.
   *
   * @return whether any marker changed
   */
  boolean declareTopics(List<Planned> users, Function<String, Optional<Tenancy>> tenancies) {
    if (isPaused()) {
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
            : DeclaredTopics.of(topics(), markers.current(), prefixes, tenancies);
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
  void recordClientsCa(List<Planned> users, ClusterCertificateReader trust) {
    ClientsCa before = markers.current().clientsCa();
    if (ClientAccess.listenersForUsers(cluster).stream()
            .noneMatch(listener -> listener.authentication() == Authentication.MTLS)
        || (before == null && (isPaused() || users.stream().anyMatch(this::lacksMarker)))) {
      return;
    }
    try {
      ClientsCa wanted = UserMarkers.of(trust.clientsCa(), before);
      if (!wanted.equals(before)) {
        warn(markers.put(List.of(wanted)));
      }
    } catch (ClusterUnavailableException | KubernetesClientException unreadable) {
      LOG.debug("Cannot read the clients CA; the cluster's status says why", unreadable);
    }
  }

  void removeObsolete() {
    List<Marker.User> spent = OrphanedUserPlanner.spent(markers.current());
    if (!spent.isEmpty() && !isPaused()) {
      warn(markers.remove(spent));
    }
  }

  /** Whether this is a user in use that has no marker, as release 0.1.0 left them. */
  boolean lacksMarker(Planned planned) {
    return planned.principal() != null
        && !(planned.decision() instanceof UserDecision.Revoke)
        && markers.current().user(planned.principal()) == null;
  }

  private List<KafkaTopic> topics() {
    ClusterKey key = ClusterKey.of(cluster);
    boolean alone = kube.clusters().inNamespace(key.namespace()).size() == 1;
    return kube.topics().all().stream()
        .filter(
            topic -> {
              String namespace = topic.getMetadata().getNamespace();
              ClusterRef named =
                  topic.spec().cluster() != null
                      ? topic.spec().cluster()
                      : topic.status().cluster();
              return named == null
                  ? alone && namespace.equals(key.namespace())
                  : ClusterKey.of(named, namespace).equals(key);
            })
        .toList();
  }

  private boolean isPaused() {
    return Annotations.isTrue(cluster, Annotations.PAUSED);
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
