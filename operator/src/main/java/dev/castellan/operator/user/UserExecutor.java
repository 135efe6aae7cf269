package dev.castellan.operator.user;

import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.UserChange;
import dev.castellan.core.access.UserDecision;
import dev.castellan.core.access.UserDecision.Apply;
import dev.castellan.core.access.UserDecision.Confine;
import dev.castellan.core.access.UserDecision.Refuse;
import dev.castellan.core.access.UserDecision.Release;
import dev.castellan.core.access.UserDecision.Revoke;
import dev.castellan.core.access.UserPlanner.Planned;
import dev.castellan.core.access.UserState;
import dev.castellan.core.marker.Marker.User;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kubernetes.ApiFailures;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.FinalizerWriter;
import dev.castellan.operator.kubernetes.LogContext;
import dev.castellan.operator.kubernetes.SecretRedaction;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.user.KafkaUserClient.Write;
import dev.castellan.operator.user.UserSecrets.Wanted;
import dev.castellan.operator.user.UserStatusReporter.Outcome;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out each user's decision: writes its finalizer and Secret, and queues its changes to
 * Kafka. A user that is being changed has no outcome, and a later reconcile reports it.
 */
record UserExecutor(
    Clock clock,
    EventRecorder events,
    FinalizerWriter<KafkaUser> finalizer,
    UserSecrets secrets,
    MarkerCache markers,
    UserChangeQueue changes,
    UserStatusReporter reporter) {
  private static final Logger LOG = LoggerFactory.getLogger(UserExecutor.class);

  /**
   * A user as it should be.
   *
   * @param before the principal's present marker
   */
  private record Target(Wanted secret, @Nullable User before, User marker, UserChange change) {
    boolean isMarked() {
      return marker.equals(before);
    }

    /** Whether connections that logged in with the present password must lose their access. */
    boolean endsPassword() {
      return before != null
          && before.password() != null
          && !before.password().isContinuedBy(marker.password());
    }
  }

  List<Outcome> applyWithoutKafka(UserBatch batch, List<Planned> plans) {
    List<Outcome> outcomes = new ArrayList<>();
    for (Planned plan : plans) {
      if (!plan.decision().needsKafka()) {
        attempt(plan.user(), () -> execute(batch, plan.user(), plan.decision()), outcomes);
      }
    }
    return outcomes;
  }

  /** The other decisions. Afterwards the batch knows which principals are claimed. */
  List<Outcome> apply(UserBatch batch, List<Planned> plans) {
    List<Outcome> outcomes = new ArrayList<>();
    for (Planned plan : plans) {
      KafkaUser user = plan.user();
      String principal = plan.principal();
      if (principal != null) {
        batch.claimed.add(principal);
        if (plan.lacksMarker(markers.current()) && !batch.isPaused()) {
          attempt(user, () -> markPresentCredentials(batch, user, principal), outcomes);
        }
      }
      if (plan.decision().needsKafka()) {
        attempt(user, () -> execute(batch, user, plan.decision()), outcomes);
      }
    }
    return outcomes;
  }

  private Optional<Outcome> execute(UserBatch batch, KafkaUser user, UserDecision decision) {
    if (decision instanceof Apply apply) {
      return createOrUpdate(batch, user, apply);
    } else if (decision instanceof Confine confine) {
      return confine(batch, user, confine);
    } else if (decision instanceof Revoke revoke) {
      return revoke(batch, user, revoke);
    } else if (decision instanceof Refuse refuse) {
      return Optional.of(new Outcome(user, refuse.reason(), refuse.message()));
    } else if (decision instanceof Release) {
      finalizer.removeNow(user);
      return Optional.empty();
    }
    throw new IllegalStateException("Unhandled decision: " + decision);
  }

  /** So that a user that is refused or paused keeps the credentials that it has. */
  private Optional<Outcome> markPresentCredentials(
      UserBatch batch, KafkaUser user, String principal) {
    Secret secret = secrets.own(user);
    CertificateAndKey credential = CertificateAndKey.read(Secrets.text(secret)).orElse(null);
    changes.mark(user, UserMarkerBuilder.of(batch, user, principal, secret, credential, null));
    return Optional.empty();
  }

  private Optional<Outcome> createOrUpdate(UserBatch batch, KafkaUser user, Apply decision) {
    Target target = target(batch, user, decision);
    Wanted secret = target.secret();
    boolean bound = decision.principal().equals(user.status().principal());
    boolean paused = batch.isPaused() || Annotations.isTrue(user, Annotations.PAUSED);
    // A new resource's own pause must not keep alive, or unconfined, what an earlier one was given.
    if (!bound && target.before() != null && paused && !batch.isPaused()) {
      if (secrets.own(user) != null) {
        return bind(batch, user, decision);
      }
      batch.claimed.remove(decision.principal());
    }
    if (paused && (secret.differs() || !target.change().isEmpty() || !target.isMarked())) {
      // Certificates expire whether or not anything is paused.
      if (secret.isRenewal() && bound) {
        write(user, secret);
        changes.mark(user, target.marker());
        return Optional.empty();
      }
      String steps =
          Stream.of(secret.differs() ? "write the Secret" : "", target.change().describe())
              .filter(step -> !step.isEmpty())
              .collect(Collectors.joining(", "));
      return paused(batch, user, steps.isEmpty() ? "record its credentials in Kafka" : steps);
    }
    if (!bound) {
      return bind(batch, user, decision);
    }
    finalizer.addNow(user);
    if (secret.differs()) {
      writeSecret(batch, user, target);
    }
    return queueChanges(user, target) ? Optional.empty() : unchanged(batch, user, decision, target);
  }

  private Target target(UserBatch batch, KafkaUser user, Apply decision) {
    String principal = decision.principal();
    UserState held = batch.held(principal);
    Wanted secret = planSecret(batch, user, decision);
    User before = markers.current().user(principal);
    User marker =
        UserMarkerBuilder.of(batch, user, principal, secret.secret(), secret.credential(), before);
    // A Secret from a backup can hold another password with the very iterations that Kafka has.
    if (hasOtherDigest(before, marker)
        && Objects.equals(secret.iterations(), held.scramIterations())) {
      secret = secrets.withNextIterations(user, secret, held);
    }
    UserState wanted = decision.wanted().withScram(secret.iterations());
    return new Target(secret, before, marker, batch.changeTo(principal, wanted));
  }

  /**
   * A new resource that cannot get its Secret does not keep an earlier user's access alive. One
   * that only waits for the cluster or the API server may be that very user, restored.
   */
  private Wanted planSecret(UserBatch batch, KafkaUser user, Apply decision) {
    boolean isNew = batch.claimed.add(decision.principal());
    try {
      return secrets.plan(user, decision, batch.held(decision.principal()), batch.certificates);
    } catch (InvalidAccessException | UserSecrets.TakenException refused) {
      if (isNew) {
        batch.claimed.remove(decision.principal());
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

  private Optional<Outcome> bind(UserBatch batch, KafkaUser user, Apply decision) {
    finalizer.addNow(user);
    reporter.bind(user, batch.key, decision.principal());
    return Optional.empty();
  }

  private void writeSecret(UserBatch batch, KafkaUser user, Target target) {
    try {
      write(user, target.secret());
    } catch (KubernetesClientException failure) {
      if (!isCacheBehind(failure) && replacesEarlierUser(user, target)) {
        batch.claimed.remove(target.marker().principal());
      }
      throw failure;
    }
    String expires = target.secret().expires();
    if (expires != null && !expires.equals(user.status().certificateExpires())) {
      events.normal(
          user, "CertificateIssued", "Issued a certificate that is valid until " + expires + ".");
    }
  }

  /** An admission webhook's answer can quote the Secret, as it is or as it would be. */
  private void write(KafkaUser user, Wanted wanted) {
    try {
      secrets.write(wanted);
    } catch (KubernetesClientException failure) {
      throw new SecretRedaction(key -> key.endsWith("password"))
          .of(failure, secrets.own(user), wanted.secret());
    }
  }

  /**
   * Whether the credential in force was given to an earlier resource, and so must end even if the
   * new Secret cannot be written. A user that has only lost its Secret keeps its own until then.
   */
  private boolean replacesEarlierUser(KafkaUser user, Target target) {
    boolean earlierCertificate =
        target.before() != null
            && target.before().certificates() != null
            && user.status().certificateExpires() == null;
    return (target.endsPassword() || earlierCertificate) && secrets.own(user) == null;
  }

  /** Returns whether the password, an ACL or a quota has to change. */
  private boolean queueChanges(KafkaUser user, Target target) {
    UserChange change = target.change();
    UserState held = change.held();
    // The guard takes a login that follows a new marker for one with the new password. So the old
    // password goes first, in a reconcile of its own.
    if (target.endsPassword() && held.scramIterations() != null) {
      UserChange removal = new UserChange(change.principal(), held, held.withScram(null));
      changes.add(user, new Write(removal, null), user, "Revoked");
      return true;
    }
    if (!target.isMarked()) {
      changes.mark(user, target.marker());
    }
    if (!change.isEmpty()) {
      // A new password, or a new tenant rule, changes what is wanted with no new generation.
      boolean drift =
          target.isMarked()
              && !target.secret().differs()
              && reporter.wasInSync(user, change.wanted());
      String event = drift ? "DriftCorrected" : held.equals(UserState.NONE) ? "Created" : "Updated";
      changes.add(user, new Write(change, target.secret().password()), user, event);
    }
    return !change.isEmpty();
  }

  private Optional<Outcome> unchanged(
      UserBatch batch, KafkaUser user, Apply decision, Target target) {
    UserState held = target.change().held();
    String expires = target.secret().expires();
    if (decision.refusal() != null) {
      return Optional.of(new Outcome(user, Reason.NOT_ALLOWED, decision.refusal(), held, expires));
    }
    if (changes.mayBeStale(target.change()) || !target.isMarked()) {
      return Optional.empty();
    }
    boolean unenforced = !held.acls().isEmpty() && !ClientAccess.enforcesAcls(batch.cluster);
    String message =
        Stream.of(
                unenforced
                    ? "The user can connect. spec.access has no effect until the cluster has authorization: acl."
                    : "Kafka and the Secret match the spec.",
                batch.certificates.missingCa(decision.listener()).orElse(null),
                unenforced ? null : decision.exclusions())
            .filter(Objects::nonNull)
            .collect(Collectors.joining(" "));
    return Optional.of(new Outcome(user, Reason.IN_SYNC, message, held, expires));
  }

  private Optional<Outcome> confine(UserBatch batch, KafkaUser user, Confine confine) {
    UserState held = batch.held(confine.principal());
    var kept = held.acls().stream().filter(confine.keep()).collect(Collectors.toSet());
    UserChange change = batch.changeTo(confine.principal(), held.withAcls(kept));
    if (!change.isEmpty()) {
      if (batch.isPaused()) {
        return paused(batch, user, change.describe());
      }
      changes.add(user, new Write(change, null), user, "Revoked");
      return Optional.empty();
    }
    User marker = markers.current().user(confine.principal());
    if (marker != null && !confine.prefix().equals(marker.prefix()) && !batch.isPaused()) {
      changes.mark(user, marker.withPrefix(confine.prefix()));
    }
    String expires = user.status().certificateExpires();
    return confine.then() instanceof Refuse refuse
        ? Optional.of(new Outcome(user, refuse.reason(), refuse.message(), held, expires))
        : execute(batch, user, confine.then());
  }

  private Optional<Outcome> revoke(UserBatch batch, KafkaUser user, Revoke revoke) {
    UserChange change = batch.changeTo(revoke.principal(), UserState.NONE);
    boolean deleting = user.isMarkedForDeletion();
    // A tenant's annotation must not keep alive what the cluster's owner may want gone.
    boolean home = user.getMetadata().getNamespace().equals(batch.key.namespace());
    User marker = markers.current().user(change.principal());
    User inUse = marker == null || marker.isRevoked() ? null : marker;
    if ((batch.isPaused() || (home && Annotations.isTrue(user, Annotations.PAUSED)))
        && (!change.isEmpty() || inUse != null)) {
      return paused(batch, user, change.isEmpty() ? "revoke its credentials" : change.describe());
    } else if (!change.isEmpty()) {
      Write write = new Write(change, null);
      changes.add(user, write, deleting ? batch.cluster : user, deleting ? "Deleted" : "Revoked");
    } else if (inUse != null) {
      if (!changes.mayBeStale(change)) {
        changes.mark(user, inUse.revoked(clock.instant()));
      }
    } else if (!deleting) {
      return Optional.of(
          new Outcome(user, Reason.NOT_ALLOWED, revoke.message(), change.held(), null));
    } else if (!changes.mayBeStale(change)) {
      finalizer.removeNow(user);
    }
    return Optional.empty();
  }

  private static Optional<Outcome> paused(UserBatch batch, KafkaUser user, String steps) {
    String where = batch.isPaused() ? " on the cluster" : "";
    String message = "Paused by %s%s. Would: %s.".formatted(Annotations.PAUSED, where, steps);
    return Optional.of(new Outcome(user, Reason.PAUSED, message));
  }

  /** Turns a failure into the user's outcome, so that it holds up no other user. */
  private static void attempt(
      KafkaUser user, Supplier<Optional<Outcome>> step, List<Outcome> outcomes) {
    try {
      step.get().ifPresent(outcomes::add);
    } catch (InvalidAccessException invalid) {
      outcomes.add(new Outcome(user, Reason.INVALID_SPEC, String.valueOf(invalid.getMessage())));
    } catch (UserSecrets.TakenException taken) {
      outcomes.add(new Outcome(user, Reason.NAME_CONFLICT, String.valueOf(taken.getMessage())));
    } catch (ClusterUnavailableException outage) {
      outcomes.add(
          new Outcome(user, Reason.CLUSTER_UNAVAILABLE, String.valueOf(outage.getMessage())));
    } catch (KubernetesClientException failure) {
      if (isCacheBehind(failure)) {
        LogContext.run(
            user, () -> LOG.debug("The cache was behind; its next change is reconciled"));
        return;
      }
      ReadyCondition failed =
          ApiFailures.condition("read or write this user or its Secret", failure);
      outcomes.add(new Outcome(user, failed.reason(), failed.message()));
    }
  }

  private static boolean isCacheBehind(KubernetesClientException failure) {
    return failure.getCode() == HttpURLConnection.HTTP_CONFLICT
        || failure.getCode() == HttpURLConnection.HTTP_NOT_FOUND;
  }
}
