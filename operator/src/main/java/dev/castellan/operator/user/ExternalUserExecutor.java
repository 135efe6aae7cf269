package dev.castellan.operator.user;

import dev.castellan.core.access.ExternalUserPlanner;
import dev.castellan.core.access.ExternalUserPlanner.Step;
import dev.castellan.core.access.UserChange;
import dev.castellan.core.access.UserDecision;
import dev.castellan.core.access.UserDecision.Apply;
import dev.castellan.core.access.UserDecision.Confine;
import dev.castellan.core.access.UserDecision.Refuse;
import dev.castellan.core.access.UserDecision.Revoke;
import dev.castellan.core.access.UserOwnership;
import dev.castellan.core.access.UserPlanner.Planned;
import dev.castellan.core.access.UserSecretData;
import dev.castellan.core.access.UserState;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kafka.user.OperatorLogin;
import dev.castellan.operator.kafka.user.UserOwnershipStore;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.FinalizerWriter;
import dev.castellan.operator.user.KafkaUserClient.Write;
import dev.castellan.operator.user.UserSecrets.Wanted;
import dev.castellan.operator.user.UserStatusReporter.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Carries out the decisions of one reconcile on an external cluster. What a change will make is
 * stored as Castellan's before the change is queued, so a crash between the two loses nothing.
 */
record ExternalUserExecutor(
    UserBatch batch,
    ExternalUserPlanner planner,
    OperatorLogin login,
    UserOwnershipStore ownerships,
    EventRecorder events,
    FinalizerWriter<KafkaUser> finalizer,
    UserSecrets secrets,
    UserChangeQueue changes,
    UserStatusReporter reporter) {

  /** Those that need Kafka. Afterwards the batch knows which principals are claimed. */
  List<Outcome> apply(List<Planned> plans) {
    List<Outcome> outcomes = new ArrayList<>();
    for (Planned plan : plans) {
      if (plan.principal() != null) {
        batch.claimed.add(plan.principal());
      }
      if (plan.decision().needsKafka()) {
        UserFailures.attempt(plan.user(), () -> execute(plan.user(), plan.decision()), outcomes);
      }
    }
    return outcomes;
  }

  private Optional<Outcome> execute(KafkaUser user, UserDecision decision) {
    if (decision instanceof Apply apply) {
      return createOrUpdate(user, apply);
    } else if (decision instanceof Confine confine) {
      return confine(user, confine);
    } else if (decision instanceof Revoke revoke) {
      return revoke(user, revoke);
    }
    throw new IllegalStateException("Unhandled decision: " + decision);
  }

  private Optional<Outcome> createOrUpdate(KafkaUser user, Apply decision) {
    String principal = decision.principal();
    Wanted secret =
        batch.claimUnlessRefused(
            principal,
            () -> secrets.planExternal(user, principal, files(), planner.kafka().of(principal)));
    Step step = planner.apply(user, decision, secret.iterations());
    UserChange change = step.change();
    // A Secret must not get a password that Kafka will not, nor go while Kafka has its password.
    boolean writesSecret =
        secret.differs()
            && (secret.isRemoval()
                ? change.held().scramIterations() == null
                : step.grantsPassword());
    boolean changing = writesSecret || !change.isEmpty();
    if (!principal.equals(user.status().principal())) {
      if (step.problem() != null && !changing && change.held().equals(UserState.NONE)) {
        return outcome(user, step.problem(), change);
      }
      boolean restored = !user.spec().hasCredentials() || secrets.own(user) != null;
      if (!batch.isPaused(user) || (restored && !batch.isPaused())) {
        finalizer.addNow(user);
        reporter.bind(user, batch.key, principal);
        return Optional.empty();
      }
      // A new resource's pause must not keep alive what an earlier one was given.
      batch.claimed.remove(principal);
    }
    if (changing && batch.isPaused(user)) {
      return batch.paused(user, writesSecret ? secret.describeWith(change) : change.describe());
    }
    finalizer.addNow(user);
    if (!change.isEmpty()) {
      store(planner.before(user, change));
    }
    if (writesSecret) {
      secrets.write(secret);
    }
    if (!change.isEmpty()) {
      String event = reporter.eventFor(user, change, !writesSecret);
      changes.add(user, new Write(change, secret.password()), user, event);
      return Optional.empty();
    }
    return changes.mayBeStale(change) ? Optional.empty() : unchanged(user, decision, step);
  }

  private Optional<Outcome> unchanged(KafkaUser user, Apply decision, Step step) {
    UserChange change = step.change();
    store(planner.after(user, step));
    if (step.problem() != null) {
      return outcome(user, step.problem(), change);
    }
    if (decision.refusal() != null) {
      return outcome(user, new Refuse(Reason.NOT_ALLOWED, decision.refusal()), change);
    }
    List<String> sentences = new ArrayList<>(List.of(UserStatusReporter.inSync(user)));
    planner
        .madeByOthers(change.principal())
        .ifPresent(others -> sentences.add("It also has " + others + " that someone else made."));
    if (user.spec().hasCredentials() && external().scramListener() == null && !login.scram()) {
      sentences.add(
          "The Secret has the operator's address; if SCRAM-SHA-512 is served at another, set spec.external.scramListener of the KafkaCluster.");
    }
    if (decision.exclusions() != null) {
      sentences.add(decision.exclusions());
    }
    return Optional.of(
        new Outcome(user, Reason.IN_SYNC, String.join(" ", sentences), change.held(), null));
  }

  private Optional<Outcome> confine(KafkaUser user, Confine confine) {
    Step step = planner.confine(user, confine);
    UserChange change = step.change();
    if (!change.isEmpty()) {
      if (batch.isPaused()) {
        return batch.paused(user, change.describe());
      }
      store(planner.before(user, change));
      changes.add(user, new Write(change, null), user, "Revoked");
      return Optional.empty();
    }
    if (step.problem() != null) {
      return outcome(user, step.problem(), change);
    }
    return confine.then() instanceof Refuse refuse
        ? outcome(user, refuse, change)
        : execute(user, confine.then());
  }

  private Optional<Outcome> revoke(KafkaUser user, Revoke revoke) {
    Step step = planner.revoke(revoke.principal());
    UserChange change = step.change();
    if (!change.isEmpty()) {
      if (batch.isRevocationPaused(user)) {
        return batch.paused(user, change.describe());
      }
      changes.revoke(user, change, batch.cluster);
      return Optional.empty();
    }
    if (step.problem() != null) {
      return outcome(user, step.problem(), change);
    }
    if (changes.mayBeStale(change)) {
      return Optional.empty();
    }
    store(planner.after(user, step));
    if (!user.isMarkedForDeletion()) {
      return outcome(user, new Refuse(Reason.NOT_ALLOWED, revoke.message()), change);
    }
    finalizer.removeNow(user);
    if (user.spec().hasCredentials()
        && planner.kafka().of(revoke.principal()).scramIterations() != null) {
      events.warning(
          batch.cluster,
          "PasswordKept",
          "User %s can still log in: Castellan has no record of setting its password. To end that, remove it with kafka-configs.sh."
              .formatted(revoke.principal()));
    }
    return Optional.empty();
  }

  private UserSecretData files() {
    KafkaClusterSpec.ScramListener listener = external().scramListener();
    boolean tls = listener == null ? login.tls() : !Boolean.FALSE.equals(listener.tls());
    return new UserSecretData(
        tls ? "SASL_SSL" : "SASL_PLAINTEXT",
        listener == null ? external().bootstrapServers() : listener.bootstrapServers(),
        tls ? login.ca() : null);
  }

  private KafkaClusterSpec.External external() {
    return Objects.requireNonNull(batch.cluster.spec().external());
  }

  private void store(UserOwnership ownership) {
    ownerships.write(planner.kafka().clusterId(), ownership);
  }

  private static Optional<Outcome> outcome(KafkaUser user, Refuse refusal, UserChange change) {
    return Optional.of(new Outcome(user, refusal.reason(), refusal.message(), change.held(), null));
  }
}
