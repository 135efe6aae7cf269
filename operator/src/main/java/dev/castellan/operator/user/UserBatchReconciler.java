package dev.castellan.operator.user;

import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.UserChange;
import dev.castellan.core.access.UserDecision;
import dev.castellan.core.access.UserPlanner;
import dev.castellan.core.access.UserPlanner.Planned;
import dev.castellan.core.access.UserState;
import dev.castellan.core.marker.Marker.User;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.tenant.TopicSharing;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.Kube;
import dev.castellan.operator.kubernetes.LogContext;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.user.KafkaUserClient.Write;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One pass over the users of one cluster: observe, plan, act, report. A user is Ready only once a
 * pass finds nothing to change.
 */
final class UserBatchReconciler {
  private static final Logger LOG = LoggerFactory.getLogger(UserBatchReconciler.class);

  private final Kube kube;
  private final KafkaCluster cluster;
  private final boolean enforcesAcls;
  private final UserSecrets secrets;
  private final UserStatusReporter reports;
  private final ClusterCertificateReader trust;
  private final UserChangeQueue changes;
  private final MarkerCache markers;
  private final UserMarkerReconciler upkeep;
  private final Map<String, Optional<Tenancy>> tenancies = new HashMap<>();

  /** The principals that a KafkaUser holds or is being given. */
  private final Set<String> claimed = new HashSet<>();

  UserBatchReconciler(
      Kube kube,
      KafkaCluster cluster,
      UserSecrets secrets,
      UserChangeQueue changes,
      MarkerCache markers) {
    this.kube = kube;
    this.cluster = cluster;
    enforcesAcls = ClientAccess.enforcesAcls(cluster);
    this.secrets = secrets;
    this.changes = changes;
    this.markers = markers;
    this.upkeep = new UserMarkerReconciler(kube, cluster, markers);
    this.reports = new UserStatusReporter(kube);
    this.trust = new ClusterCertificateReader(kube.client(), cluster);
  }

  /**
   * Returns whether another pass should follow soon.
   *
   * @param users all of the cluster's
   */
  boolean run(
      List<KafkaUser> users, Function<KafkaUser, ClusterKey> clusterOf, KafkaConnections kafka) {
    boolean informed = markers.wereRead();
    List<Planned> plans = plan(users, informed);
    List<Planned> inKafka = new ArrayList<>();
    for (Planned planned : plans) {
      if (planned.decision() instanceof UserDecision.Refuse refuse) {
        reports.report(planned.user(), refuse.reason(), refuse.message());
      } else if (planned.decision() instanceof UserDecision.Release) {
        attempt(planned.user(), () -> reports.release(planned.user()));
      } else {
        inKafka.add(planned);
      }
    }
    if (inKafka.isEmpty() && cluster.spec().external() != null) {
      return false;
    }
    try {
      KafkaUserClient accounts = new KafkaUserClient(kafka.admin(cluster));
      Map<String, UserState> held = accounts.read();
      markers.refreshIfStale();
      if (upkeep.declareTopics(plans, this::tenancy) || !informed) {
        plans = plan(users, true);
      }
      changes.open();
      plans.forEach(planned -> prepare(planned, held));
      if (!clusterPaused()) {
        new OrphanedUserRemover(
                kube, cluster, changes, live -> isOverlooked(live, users, clusterOf))
            .remove(markers.current(), claimed, held);
      }
      boolean again = changes.send(accounts, markers, reports);
      upkeep.recordClientsCa(plans, trust);
      upkeep.removeObsolete();
      return again || (!informed && cluster.spec().external() == null);
    } catch (InterruptException stopping) {
      throw stopping;
    } catch (ClusterUnavailableException | KafkaException unavailable) {
      String cause =
          unavailable instanceof ClusterUnavailableException
              ? unavailable.getMessage()
              : "Kafka does not answer: " + unavailable.getClass().getSimpleName() + ".";
      inKafka.forEach(
          planned ->
              reports.report(
                  planned.user(),
                  Reason.CLUSTER_UNAVAILABLE,
                  cause
                      + " The status of the KafkaCluster "
                      + ClusterKey.of(cluster)
                      + " tells more."));
    }
    return false;
  }

  private List<Planned> plan(List<KafkaUser> users, boolean informed) {
    return new UserPlanner(cluster, this::tenancy, new TopicSharing(markers.current(), informed))
        .plan(users);
  }

  private Optional<Tenancy> tenancy(String namespace) {
    return tenancies.computeIfAbsent(
        namespace,
        any ->
            Tenancy.of(
                cluster,
                namespace,
                namespace.equals(cluster.getMetadata().getNamespace())
                    ? Map.of()
                    : kube.namespaces().labels(namespace)));
  }

  private @Nullable String prefix(KafkaUser user) {
    return tenancy(user.getMetadata().getNamespace())
        .filter(terms -> !terms.home())
        .map(Tenancy::prefix)
        .orElse(null);
  }

  private boolean isOverlooked(
      KafkaUser live, List<KafkaUser> planned, Function<KafkaUser, ClusterKey> clusterOf) {
    return clusterOf.apply(live).equals(ClusterKey.of(cluster))
        && planned.stream()
            .noneMatch(user -> user.getMetadata().getUid().equals(live.getMetadata().getUid()));
  }

  private void prepare(Planned planned, Map<String, UserState> all) {
    KafkaUser user = planned.user();
    String principal = planned.principal();
    if (principal != null) {
      claimed.add(principal);
    }
    // A user that is refused or paused keeps the credentials that it has.
    if (principal != null && upkeep.lacksMarker(planned) && !clusterPaused()) {
      attempt(user, () -> markAsItIs(user, principal));
    }
    attempt(user, () -> prepare(user, planned.decision(), all));
  }

  private void markAsItIs(KafkaUser user, String principal) {
    Secret secret = secrets.own(user);
    CertificateAndKey credential = CertificateAndKey.read(Secrets.text(secret)).orElse(null);
    changes.mark(
        user, UserMarkers.of(user, principal, prefix(user), secret, credential, null, trust));
  }

  private void prepare(KafkaUser user, UserDecision decision, Map<String, UserState> all) {
    if (decision instanceof UserDecision.Apply apply) {
      apply(user, apply, all.getOrDefault(apply.principal(), UserState.NONE));
    } else if (decision instanceof UserDecision.Confine confine) {
      confine(user, confine, all);
    } else if (decision instanceof UserDecision.Revoke revoke) {
      revoke(
          user,
          new UserChange(
              revoke.principal(),
              all.getOrDefault(revoke.principal(), UserState.NONE),
              UserState.NONE),
          revoke.message());
    }
  }

  private void confine(KafkaUser user, UserDecision.Confine confine, Map<String, UserState> all) {
    UserState held = all.getOrDefault(confine.principal(), UserState.NONE);
    UserChange change =
        new UserChange(
            confine.principal(),
            held,
            held.withAcls(held.acls().stream().filter(confine.keep()).collect(Collectors.toSet())));
    if (!change.isEmpty()) {
      if (clusterPaused()) {
        reportPaused(user, change.describe());
      } else {
        changes.add(user, new Write(change, null), user, "Revoked");
      }
      return;
    }
    User marker = markers.current().user(confine.principal());
    if (marker != null && !confine.prefix().equals(marker.prefix()) && !clusterPaused()) {
      changes.mark(user, marker.withPrefix(confine.prefix()));
    }
    if (confine.then() instanceof UserDecision.Refuse refuse) {
      reports.report(
          user,
          refuse.reason(),
          refuse.message(),
          held,
          Optional.ofNullable(user.status().certificateExpires()).map(Instant::parse).orElse(null));
    } else {
      prepare(user, confine.then(), all);
    }
  }

  private void apply(KafkaUser user, UserDecision.Apply decision, UserState held) {
    UserSecrets.Wanted planned = planSecret(user, decision, held);
    User before = markers.current().user(decision.principal());
    User marker =
        UserMarkers.of(
            user,
            decision.principal(),
            prefix(user),
            planned.secret(),
            planned.credential(),
            before,
            trust);
    // A Secret from a backup can hold another password with the very iterations that Kafka has.
    UserSecrets.Wanted secret =
        hasOtherDigest(before, marker)
                && Objects.equals(planned.iterations(), held.scramIterations())
            ? secrets.withNextIterations(user, planned, held)
            : planned;
    UserChange change =
        new UserChange(
            decision.principal(), held, decision.wanted().withScram(secret.iterations()));
    boolean marked = marker.equals(before);
    boolean bound = decision.principal().equals(user.status().principal());
    // A new resource's own pause must not keep alive, or unconfined, what an earlier one was given.
    if (!bound
        && before != null
        && !clusterPaused()
        && Annotations.isTrue(user, Annotations.PAUSED)) {
      if (secrets.own(user) != null) {
        reports.bind(user, ClusterKey.of(cluster), decision.principal());
        return;
      }
      claimed.remove(decision.principal());
    }
    if ((clusterPaused() || Annotations.isTrue(user, Annotations.PAUSED))
        && (secret.differs() || !change.isEmpty() || !marked)) {
      // Certificates expire whether or not anything is paused.
      if (secret.isRenewal() && bound) {
        secrets.write(secret);
        changes.mark(user, marker);
        return;
      }
      String steps =
          Stream.of(secret.differs() ? "write the Secret" : "", change.describe())
              .filter(step -> !step.isEmpty())
              .collect(Collectors.joining(", "));
      reportPaused(user, steps.isEmpty() ? "record its credentials in Kafka" : steps);
      return;
    }
    if (!bound) {
      reports.bind(user, ClusterKey.of(cluster), decision.principal());
      return;
    }
    reports.hold(user);
    if (secret.differs()) {
      secrets.write(secret);
      if (secret.expires() != null
          && !secret.expires().toString().equals(user.status().certificateExpires())) {
        kube.events()
            .normal(
                user,
                "CertificateIssued",
                "Issued a certificate that is valid until " + secret.expires() + ".");
      }
    }
    if (oldPasswordMustGo(before, marker, held)) {
      UserChange removal = new UserChange(decision.principal(), held, held.withScram(null));
      changes.add(user, new Write(removal, null), user, "Revoked");
      return;
    }
    if (!marked) {
      changes.mark(user, marker);
    }
    if (!change.isEmpty()) {
      // A new password, or a new tenant rule, changes what is wanted with no new generation.
      boolean drift = marked && !secret.differs() && reports.wasInSync(user, change.wanted());
      changes.add(
          user,
          new Write(change, secret.password()),
          user,
          drift ? "DriftCorrected" : held.equals(UserState.NONE) ? "Created" : "Updated");
    } else if (decision.refusal() != null) {
      reports.report(user, Reason.NOT_ALLOWED, decision.refusal(), held, secret.expires());
    } else if (!changes.overtook(change) && marked) {
      boolean unenforced = !enforcesAcls && !decision.wanted().acls().isEmpty();
      reports.report(
          user,
          Reason.IN_SYNC,
          unenforced
              ? "The user can connect. spec.access has no effect until the cluster has authorization: acl."
              : "Kafka and the Secret match the spec.",
          held,
          secret.expires(),
          Stream.concat(
                  trust.missingCa(decision.listener()).stream(),
                  Stream.ofNullable(unenforced ? null : decision.exclusions()))
              .toList());
    }
  }

  /**
   * A new resource that cannot get its Secret does not keep an earlier user's access alive. One
   * that only waits for the cluster or the API server may be that very user, restored.
   */
  private UserSecrets.Wanted planSecret(
      KafkaUser user, UserDecision.Apply decision, UserState held) {
    boolean newcomer = claimed.add(decision.principal());
    try {
      return secrets.plan(user, decision, held, trust);
    } catch (InvalidAccessException | UserSecrets.TakenException refused) {
      if (newcomer) {
        claimed.remove(decision.principal());
      }
      throw refused;
    }
  }

  private static boolean hasOtherDigest(@Nullable User before, User after) {
    return before != null
        && before.password() != null
        && after.password() != null
        && !before.password().digest().equals(after.password().digest());
  }

  /**
   * The guard takes a login that follows a new marker for one with the new password. So the old
   * password goes first, in a pass of its own.
   */
  private static boolean oldPasswordMustGo(@Nullable User before, User after, UserState held) {
    return before != null
        && before.password() != null
        && !before.password().isContinuedBy(after.password())
        && held.scramIterations() != null;
  }

  private void revoke(KafkaUser user, UserChange change, String why) {
    boolean deleting = user.isMarkedForDeletion();
    // A tenant's annotation must not keep alive what the cluster's owner may want gone.
    boolean home = user.getMetadata().getNamespace().equals(cluster.getMetadata().getNamespace());
    User marker = markers.current().user(change.principal());
    User inUse = marker == null || marker.isRevoked() ? null : marker;
    if ((clusterPaused() || (home && Annotations.isTrue(user, Annotations.PAUSED)))
        && (!change.isEmpty() || inUse != null)) {
      reportPaused(user, change.isEmpty() ? "revoke its credentials" : change.describe());
    } else if (!change.isEmpty()) {
      changes.add(
          user,
          new Write(change, null),
          deleting ? cluster : user,
          deleting ? "Deleted" : "Revoked");
    } else if (inUse != null) {
      if (!changes.overtook(change)) {
        changes.mark(user, inUse.revoked(kube.clock().instant()));
      }
    } else if (!deleting) {
      reports.report(user, Reason.NOT_ALLOWED, why, change.held(), null);
    } else if (!changes.overtook(change)) {
      reports.release(user);
    }
  }

  private boolean clusterPaused() {
    return Annotations.isTrue(cluster, Annotations.PAUSED);
  }

  private void reportPaused(KafkaUser user, String steps) {
    reports.report(
        user,
        Reason.PAUSED,
        "Paused by "
            + Annotations.PAUSED
            + (clusterPaused() ? " on the cluster" : "")
            + ". Would: "
            + steps
            + ".");
  }

  /** Keeps one user's trouble from the others. */
  private void attempt(KafkaUser user, Runnable step) {
    try {
      step.run();
    } catch (InvalidAccessException invalid) {
      reports.report(user, Reason.INVALID_SPEC, String.valueOf(invalid.getMessage()));
    } catch (UserSecrets.TakenException taken) {
      reports.report(user, Reason.NAME_CONFLICT, String.valueOf(taken.getMessage()));
    } catch (ClusterUnavailableException unavailable) {
      reports.report(user, Reason.CLUSTER_UNAVAILABLE, String.valueOf(unavailable.getMessage()));
    } catch (KubernetesClientException failure) {
      if (failure.getCode() == HttpURLConnection.HTTP_CONFLICT
          || failure.getCode() == HttpURLConnection.HTTP_NOT_FOUND) {
        LogContext.run(
            user, () -> LOG.debug("The cache was behind; its next change brings another pass"));
      } else {
        // An admission webhook's answer can quote the Secret.
        String cause =
            failure.getStatus() == null
                ? "no answer"
                : failure.getCode()
                    + " "
                    + Objects.requireNonNullElse(failure.getStatus().getReason(), "");
        reports.report(
            user,
            Reason.UPDATING,
            "Kubernetes did not let the operator read or write this user or its Secret ("
                + cause.strip()
                + "). It will be tried again; check RBAC, resource quotas and admission policies.");
      }
    }
  }
}
