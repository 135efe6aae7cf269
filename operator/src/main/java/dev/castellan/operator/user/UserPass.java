package dev.castellan.operator.user;

import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.UserChange;
import dev.castellan.core.access.UserDecision;
import dev.castellan.core.access.UserPlanner;
import dev.castellan.core.access.UserState;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kafka.connect.ClusterUnavailableException;
import dev.castellan.operator.kafka.connect.KafkaConnections;
import dev.castellan.operator.kube.ClusterKey;
import dev.castellan.operator.kube.Kube;
import dev.castellan.operator.kube.LogContext;
import dev.castellan.operator.user.KafkaAccounts.Write;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One pass over the users of one cluster: observe, plan, act, report. A user is Ready only once a
 * pass finds nothing to change.
 */
final class UserPass {
  private static final Logger LOG = LoggerFactory.getLogger(UserPass.class);

  private final Kube kube;
  private final KafkaCluster cluster;
  private final UserSecrets secrets;
  private final UserReports reports;
  private final ClusterTrust trust;
  private final Outbox outbox;
  private final List<KafkaUser> released = new ArrayList<>();

  UserPass(Kube kube, KafkaCluster cluster, UserSecrets secrets, Outbox outbox) {
    this.kube = kube;
    this.cluster = cluster;
    this.secrets = secrets;
    this.outbox = outbox;
    this.reports = new UserReports(kube);
    this.trust = new ClusterTrust(kube.client(), cluster);
  }

  /** Returns whether another pass should follow soon. */
  boolean run(List<KafkaUser> users, KafkaConnections kafka) throws InterruptedException {
    List<UserPlanner.Planned> inKafka = new ArrayList<>();
    for (UserPlanner.Planned planned :
        new UserPlanner(cluster, kube.namespaces()::labels).plan(users)) {
      if (planned.decision() instanceof UserDecision.Refuse refuse) {
        reports.report(planned.user(), refuse.reason(), refuse.message());
      } else if (planned.decision() instanceof UserDecision.Release) {
        attempt(planned.user(), () -> release(planned.user()));
      } else {
        inKafka.add(planned);
      }
    }
    if (inKafka.isEmpty()) {
      return false;
    }
    try {
      KafkaAccounts accounts = new KafkaAccounts(kafka.admin(cluster));
      Map<String, UserState> held = accounts.read();
      outbox.open();
      inKafka.forEach(
          planned ->
              attempt(planned.user(), () -> prepare(planned.user(), planned.decision(), held)));
      return outbox.send(accounts, reports);
    } catch (ClusterUnavailableException | ExecutionException unavailable) {
      String cause =
          unavailable instanceof ExecutionException
              ? "Kafka does not answer: "
                  + Objects.requireNonNullElse(unavailable.getCause(), unavailable)
                      .getClass()
                      .getSimpleName()
                  + "."
              : unavailable.getMessage();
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

  /** The deleted users that hold nothing in Kafka any more. */
  List<KafkaUser> released() {
    return released;
  }

  private void prepare(KafkaUser user, UserDecision decision, Map<String, UserState> all) {
    if (decision instanceof UserDecision.Apply apply) {
      apply(user, apply, all.getOrDefault(apply.principal(), UserState.NONE));
    } else if (decision instanceof UserDecision.Confine confine) {
      UserState held = all.getOrDefault(confine.principal(), UserState.NONE);
      UserChange change =
          new UserChange(
              confine.principal(),
              held,
              held.withAcls(
                  held.acls().stream().filter(confine.keep()).collect(Collectors.toSet())));
      if (!change.isEmpty() && clusterPaused()) {
        reportPaused(user, change.describe());
      } else if (!change.isEmpty()) {
        outbox.add(user, new Write(change, null), user, "Revoked");
      } else if (confine.then() instanceof UserDecision.Refuse refuse) {
        reports.report(
            user,
            refuse.reason(),
            refuse.message(),
            held,
            Optional.ofNullable(user.status().certificateExpires())
                .map(Instant::parse)
                .orElse(null));
      } else {
        prepare(user, confine.then(), all);
      }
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

  private void apply(KafkaUser user, UserDecision.Apply decision, UserState held) {
    UserSecrets.Wanted secret = secrets.plan(user, decision, held, trust);
    UserChange change =
        new UserChange(
            decision.principal(), held, decision.wanted().withScram(secret.iterations()));
    if ((clusterPaused() || Annotations.isTrue(user, Annotations.PAUSED))
        && (secret.differs() || !change.isEmpty())) {
      // Certificates expire whether or not anything is paused.
      if (secret.isRenewal() && decision.principal().equals(user.status().principal())) {
        secrets.write(secret);
        return;
      }
      String steps =
          Stream.of(secret.differs() ? "write the Secret" : "", change.describe())
              .filter(step -> !step.isEmpty())
              .collect(Collectors.joining(", "));
      reportPaused(user, steps);
      return;
    }
    if (!decision.principal().equals(user.status().principal())) {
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

    if (!change.isEmpty()) {
      // A new password, or a new tenant rule, changes what is wanted with no new generation.
      boolean drift = !secret.differs() && reports.wasInSync(user, change.wanted());
      outbox.add(
          user,
          new Write(change, secret.password()),
          user,
          drift ? "DriftCorrected" : held.equals(UserState.NONE) ? "Created" : "Updated");
    } else if (!outbox.overtook(change)) {
      boolean unenforced =
          cluster.spec().authorization() != KafkaClusterSpec.Authorization.ACL
              && !decision.wanted().acls().isEmpty();
      reports.report(
          user,
          Reason.IN_SYNC,
          unenforced
              ? "The user can connect. spec.access has no effect until the cluster has authorization: acl."
              : "Kafka and the Secret match the spec.",
          held,
          secret.expires());
    }
  }

  private void revoke(KafkaUser user, UserChange change, String why) {
    boolean deleting = user.isMarkedForDeletion();
    // A tenant's annotation must not keep alive what the cluster's owner may want gone.
    boolean home = user.getMetadata().getNamespace().equals(cluster.getMetadata().getNamespace());
    if ((clusterPaused() || (home && Annotations.isTrue(user, Annotations.PAUSED)))
        && !change.isEmpty()) {
      reportPaused(user, change.describe());
    } else if (!change.isEmpty()) {
      outbox.add(
          user,
          new Write(change, null),
          deleting ? cluster : user,
          deleting ? "Deleted" : "Revoked");
    } else if (!deleting) {
      reports.report(user, Reason.NOT_ALLOWED, why, change.held(), null);
    } else if (!outbox.overtook(change)) {
      release(user);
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

  private void release(KafkaUser user) {
    reports.release(user);
    released.add(user);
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
