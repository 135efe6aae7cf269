package dev.castellan.operator.user;

import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.access.ClientListener;
import dev.castellan.core.access.UserChange;
import dev.castellan.core.access.UserDecision;
import dev.castellan.core.access.UserDecision.Apply;
import dev.castellan.core.access.UserDecision.Confine;
import dev.castellan.core.access.UserDecision.Refuse;
import dev.castellan.core.access.UserDecision.Release;
import dev.castellan.core.access.UserDecision.Revoke;
import dev.castellan.core.access.UserPlanner.Planned;
import dev.castellan.core.access.UserState;
import dev.castellan.core.access.UserTakeover;
import dev.castellan.core.marker.Marker.User;
import dev.castellan.crds.Reason;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.FinalizerWriter;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.user.KafkaUserClient.Write;
import dev.castellan.operator.user.UserSecrets.Wanted;
import dev.castellan.operator.user.UserStatusReporter.Outcome;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Carries out each user's decision: writes its finalizer and Secret, and queues its changes to
 * Kafka. A user that is being changed has no outcome, and a later reconcile reports it.
 */
record UserExecutor(
    EventRecorder events,
    FinalizerWriter<KafkaUser> finalizer,
    UserSecrets secrets,
    MarkerCache markers,
    UserChangeQueue changes,
    UserStatusReporter reporter) {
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
        UserFailures.attempt(
            plan.user(), () -> execute(batch, plan.user(), plan.decision()), outcomes);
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
        batch.inKafka.computeIfPresent(principal, (same, held) -> held.decidedBy(user));
        if (plan.lacksMarker(markers.current()) && !batch.isPaused()) {
          UserFailures.attempt(
              user, () -> markPresentCredentials(batch, user, principal), outcomes);
        }
      }
      if (plan.decision().needsKafka()) {
        UserFailures.attempt(user, () -> execute(batch, user, plan.decision()), outcomes);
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
    boolean paused = batch.isPaused(user);
    if (!bound) {
      UserState held = target.change().held();
      Optional<Refuse> refusal =
          UserTakeover.refusal(
              user, decision.principal(), held, markers.current(), batch.key.namespace());
      if (refusal.isPresent()) {
        return execute(batch, user, refusal.get());
      }
    }
    if (secret.isRemoval() && bound && target.before() == null && !paused) {
      // Its present credentials are being marked, which is what tells that they must end.
      return Optional.empty();
    }
    // A new resource's own pause must not keep alive, or unconfined, what an earlier one was given.
    if (!bound && target.before() != null && paused && !batch.isPaused()) {
      if (!user.spec().hasCredentials() || secrets.own(user) != null) {
        return bind(batch, user, decision);
      }
      batch.claimed.remove(decision.principal());
    }
    if (paused && (secret.differs() || !target.change().isEmpty() || !target.isMarked())) {
      // Certificates expire whether or not anything is paused.
      if (secret.isRenewal() && bound) {
        secrets.write(secret);
        changes.mark(user, target.marker());
        return Optional.empty();
      }
      String steps = secret.describeWith(target.change());
      return batch.paused(user, steps.isEmpty() ? "record its credentials in Kafka" : steps);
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
    Wanted secret =
        batch.claimUnlessRefused(
            principal, () -> secrets.plan(user, decision, held, batch.certificates));
    User before = markers.current().user(principal);
    User marker =
        UserMarkerBuilder.of(batch, user, principal, secret.secret(), secret.credential(), before);
    // A Secret from a backup can hold another password with the very iterations that Kafka has.
    if (hasOtherDigest(before, marker)
        && Objects.equals(secret.iterations(), held.scramIterations())) {
      secret = UserSecrets.withNextIterations(secret, held);
    }
    // A user without credentials may have a password from elsewhere. Ours ends with its marker.
    UserState wanted =
        decision
            .wanted()
            .withScram(user.spec().hasCredentials() ? secret.iterations() : held.scramIterations());
    return new Target(secret, before, marker, batch.changeTo(principal, wanted));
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
      secrets.write(target.secret());
    } catch (KubernetesClientException failure) {
      if (!UserFailures.isCacheBehind(failure) && replacesEarlierUser(user, target)) {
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
    if (target.endsPassword() && changes.mayBeStale(change)) {
      return true;
    }
    if (!target.isMarked()) {
      changes.mark(user, target.marker());
    }
    if (!change.isEmpty() && change.wanted().hasRequestQuotaUnknownTo(user)) {
      // Status has it before Kafka does, or a crash could leave it to pass for one set by hand.
      Map<String, Double> quotas = new HashMap<>(change.wanted().quotas());
      quotas.putAll(held.quotas());
      String expires = user.status().certificateExpires();
      reporter.report(
          new Outcome(user, Reason.UPDATING, "Setting quotas.", held.withQuotas(quotas), expires));
    } else if (!change.isEmpty()) {
      String event =
          reporter.eventFor(user, change, target.isMarked() && !target.secret().differs());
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
    ClientListener listener = decision.listener();
    String message =
        Stream.of(
                unenforced
                    ? "The user can connect. spec.access has no effect until the cluster has authorization: acl."
                    : UserStatusReporter.inSync(user),
                listener == null ? null : batch.certificates.missingCa(listener).orElse(null),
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
        return batch.paused(user, change.describe());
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
    String principal = revoke.principal();
    User marker = markers.current().user(principal);
    User inUse = marker == null || marker.isRevoked() ? null : marker;
    boolean othersPassword =
        !user.spec().hasCredentials() && (inUse == null || inUse.password() == null);
    Integer kept = othersPassword ? batch.held(principal).scramIterations() : null;
    UserChange change = batch.changeTo(principal, UserState.NONE.withScram(kept));
    boolean deleting = user.isMarkedForDeletion();
    if (batch.isRevocationPaused(user) && (!change.isEmpty() || inUse != null)) {
      return batch.paused(user, change.isEmpty() ? "revoke its credentials" : change.describe());
    } else if (!change.isEmpty()) {
      changes.revoke(user, change, batch.cluster);
    } else if (inUse != null) {
      if (!changes.mayBeStale(change)) {
        changes.retire(user, inUse, () -> {});
      }
    } else if (!deleting) {
      return Optional.of(
          new Outcome(user, Reason.NOT_ALLOWED, revoke.message(), change.held(), null));
    } else if (!changes.mayBeStale(change)) {
      finalizer.removeNow(user);
    }
    return Optional.empty();
  }
}
