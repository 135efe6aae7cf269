package dev.castellan.operator.user;

import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.MarkerCaches;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.DaemonThreads;
import dev.castellan.operator.kubernetes.Kube;
import dev.castellan.operator.kubernetes.LogContext;
import dev.castellan.operator.pki.CertificateExpiryGauges;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The KafkaUser feature: watches the resources and their Secrets, and hands each to its cluster's
 * loop.
 */
public final class UserFeature implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(UserFeature.class);

  /** How often Kafka is compared with the specs when nothing else happens. */
  private static final Duration INTERVAL = Duration.ofSeconds(5);

  /**
   * Stands for the cluster's name where a user names none, and its namespace has not exactly one.
   */
  private static final String UNDECIDED = "";

  private final Kube kube;
  private final KafkaConnections kafka;
  private final MarkerCaches markers;
  private final UserStatusReporter reports;
  private final UserSecrets secrets;
  private final CertificateExpiryGauges gauges;
  private final List<SharedIndexInformer<KafkaUser>> userInformers = new ArrayList<>();
  private final List<SharedIndexInformer<Secret>> secretInformers = new ArrayList<>();
  private final Map<ClusterKey, UserController> loops = new HashMap<>();

  private final ExecutorService threads =
      Executors.newCachedThreadPool(DaemonThreads.daemons("users"));
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(DaemonThreads.daemons("users-timer"));

  private UserFeature(Kube kube, KafkaConnections kafka, MarkerCaches markers) {
    this.kube = kube;
    this.kafka = kafka;
    this.markers = markers;
    this.reports = new UserStatusReporter(kube);
    this.secrets = new UserSecrets(kube, user -> sameName(secretInformers, user));
    this.gauges = new CertificateExpiryGauges(kube.meters());
  }

  /**
   * Starts the feature. It needs all of a cluster's users at once, so it runs on informers rather
   * than on the SDK's reconcilers.
   */
  public static AutoCloseable start(Kube kube, KafkaConnections kafka, MarkerCaches markers) {
    UserFeature users = new UserFeature(kube, kafka, markers);
    users.watch();
    return users;
  }

  @Override
  public void close() {
    Stream.concat(userInformers.stream(), secretInformers.stream())
        .forEach(SharedIndexInformer::close);
    timer.shutdownNow();
    threads.shutdownNow();
  }

  private void watch() {
    var users = kube.client().resources(KafkaUser.class);
    if (kube.settings().watched().isEmpty()) {
      inform(
          users.inAnyNamespace(),
          kube.client().secrets().inAnyNamespace().withLabels(UserSecrets.LABELS));
    }
    kube.settings()
        .watched()
        .forEach(
            namespace ->
                inform(
                    users.inNamespace(namespace),
                    kube.client().secrets().inNamespace(namespace).withLabels(UserSecrets.LABELS)));
    // Only now is every cache full. A pass over some users could give a principal away twice.
    userInformers.forEach(informer -> informer.addEventHandler(on(this::changed, this::gone)));
    Consumer<Secret> wakeOwner = secret -> sameName(userInformers, secret).ifPresent(this::wake);
    secretInformers.forEach(informer -> informer.addEventHandler(on(wakeOwner, wakeOwner)));
    kube.clusters().onChange(this::wake);
    timer.scheduleWithFixedDelay(
        this::wakeAll, INTERVAL.toSeconds(), INTERVAL.toSeconds(), TimeUnit.SECONDS);
  }

  private void changed(KafkaUser user) {
    kube.status().seen(user);
    wake(user);
  }

  private void gone(KafkaUser user) {
    kube.status().forget(user);
    secrets.forget(user);
    wake(user);
  }

  private void inform(Informable<KafkaUser> users, Informable<Secret> theirSecrets) {
    userInformers.add(kube.informers().create(users).run());
    // Not waited for: a Secret that the cache lacks is read directly, and a namespace that is being
    // deleted has lost its RoleBinding.
    secretInformers.add(kube.informers().startInBackground(theirSecrets));
  }

  private synchronized void wakeAll() {
    // A cluster without KafkaUsers may still hold users whose resources are gone.
    Set<ClusterKey> inUse =
        Stream.concat(
                all().map(this::clusterOf), kube.clusters().all().stream().map(ClusterKey::of))
            .collect(Collectors.toSet());
    loops.entrySet().removeIf(loop -> !inUse.contains(loop.getKey()) && loop.getValue().isIdle());
    inUse.forEach(this::wake);
  }

  private void wake(KafkaUser user) {
    wake(clusterOf(user));
  }

  private synchronized void wake(ClusterKey cluster) {
    loops
        .computeIfAbsent(
            cluster,
            key -> {
              UserChangeQueue changes = new UserChangeQueue(kube);
              return new UserController(key, threads, () -> pass(key, changes));
            })
        .wake();
  }

  private boolean pass(ClusterKey key, UserChangeQueue changes) {
    List<KafkaUser> users = all().filter(user -> clusterOf(user).equals(key)).toList();
    KafkaCluster cluster =
        kube.clusters().get(key).filter(found -> !found.isMarkedForDeletion()).orElse(null);
    gauges.show(key, cluster == null ? Map.of() : expiries(users));
    if (cluster == null) {
      users.forEach(user -> withoutCluster(user, key));
      return false;
    }
    return new UserBatchReconciler(kube, cluster, secrets, changes, markers.of(cluster))
        .run(users, this::clusterOf, kafka);
  }

  private static Map<String, Instant> expiries(List<KafkaUser> users) {
    Map<String, Instant> expiries = new HashMap<>();
    for (KafkaUser user : users) {
      String expires = user.status().certificateExpires();
      if (expires != null && !user.isMarkedForDeletion()) {
        expiries.put("user/" + user.status().principal(), Instant.parse(expires));
      }
    }
    return expiries;
  }

  private void withoutCluster(KafkaUser user, ClusterKey key) {
    if (user.isMarkedForDeletion()) {
      try {
        reports.release(user);
      } catch (KubernetesClientException refused) {
        LogContext.run(
            user, () -> LOG.warn("Cannot remove the finalizer yet: {}", refused.getMessage()));
      }
    } else if (!key.name().equals(UNDECIDED)) {
      reports.report(
          user,
          Reason.CLUSTER_NOT_FOUND,
          "There is no KafkaCluster "
              + key
              + " that this operator can see. Create it, or correct spec.cluster.");
    } else if (kube.clusters().inNamespace(key.namespace()).isEmpty()) {
      reports.report(
          user,
          Reason.CLUSTER_NOT_FOUND,
          "The namespace "
              + key.namespace()
              + " has no KafkaCluster. Create one, or name another namespace's in spec.cluster.");
    } else if (kube.clusters().inNamespace(key.namespace()).size() > 1) {
      reports.report(
          user,
          Reason.INVALID_SPEC,
          "spec.cluster is missing, and the namespace "
              + key.namespace()
              + " has several KafkaClusters. Name one.");
    }
  }

  private ClusterKey clusterOf(KafkaUser user) {
    String namespace = user.getMetadata().getNamespace();
    ClusterRef reference =
        user.status().cluster() != null ? user.status().cluster() : user.spec().cluster();
    if (reference != null) {
      return ClusterKey.of(reference, namespace);
    }
    List<KafkaCluster> nearby = kube.clusters().inNamespace(namespace);
    return nearby.size() == 1 ? ClusterKey.of(nearby.get(0)) : new ClusterKey(namespace, UNDECIDED);
  }

  private Stream<KafkaUser> all() {
    return userInformers.stream().flatMap(informer -> informer.getStore().list().stream());
  }

  private static <T> Optional<T> sameName(
      List<SharedIndexInformer<T>> informers, HasMetadata other) {
    String key = other.getMetadata().getNamespace() + "/" + other.getMetadata().getName();
    return informers.stream()
        .map(informer -> informer.getStore().getByKey(key))
        .filter(Objects::nonNull)
        .findFirst();
  }

  private static <T> ResourceEventHandler<T> on(Consumer<T> changed, Consumer<T> removed) {
    return new ResourceEventHandler<>() {
      @Override
      public void onAdd(T resource) {
        changed.accept(resource);
      }

      @Override
      public void onUpdate(T before, T resource) {
        changed.accept(resource);
      }

      @Override
      public void onDelete(T resource, boolean finalStateUnknown) {
        removed.accept(resource);
      }
    };
  }
}
