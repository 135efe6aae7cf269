package dev.castellan.operator.user;

import dev.castellan.core.access.UserAcls;
import dev.castellan.core.access.UserChange;
import dev.castellan.core.access.UserState;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Condition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.crds.user.KafkaUserStatus;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.StatusConditions;
import dev.castellan.operator.kubernetes.StatusWriter;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Writes a KafkaUser's status. */
record UserStatusReporter(Clock clock, StatusWriter status) {
  private static final int MAX_ACLS = 100;

  /**
   * What a reconcile found for a user.
   *
   * @param held what Kafka holds; when null, only the conditions change
   */
  record Outcome(
      KafkaUser user,
      Reason reason,
      String message,
      @Nullable UserState held,
      @Nullable String certificateExpires) {
    Outcome(KafkaUser user, Reason reason, String message) {
      this(user, reason, message, null, null);
    }
  }

  void report(Outcome outcome) {
    KafkaUserStatus last = latest(outcome.user());
    write(outcome, last.cluster(), last.principal());
  }

  /**
   * Gives a user its principal. Once this is stored, deleting the resource takes the principal's
   * access away.
   */
  void bind(KafkaUser user, ClusterKey cluster, String principal) {
    Outcome outcome =
        new Outcome(user, Reason.UPDATING, "Creating the user.", UserState.NONE, null);
    write(outcome, cluster.toRef(), principal);
  }

  /** The start of the message of a user that is Ready. */
  static String inSync(KafkaUser user) {
    return user.spec().hasCredentials()
        ? "Kafka and the Secret match the spec."
        : "Kafka matches the spec.";
  }

  /**
   * The reason of a change's Event.
   *
   * @param sameCredentials false if a new password, or a new tenant rule, changes what is wanted
   *     with no new generation
   */
  String eventFor(KafkaUser user, UserChange change, boolean sameCredentials) {
    if (sameCredentials && wasInSync(user, change.wanted())) {
      return "DriftCorrected";
    }
    return change.held().equals(UserState.NONE) ? "Created" : "Updated";
  }

  /**
   * Whether this very spec and these ACLs were last reported in sync, so that a difference now is
   * someone else's doing.
   */
  private boolean wasInSync(KafkaUser user, UserState wanted) {
    KafkaUserStatus last = latest(user);
    return Objects.equals(last.acls(), acls(wanted))
        && Condition.find(last.conditions(), Condition.READY)
            .filter(
                ready ->
                    ready.holds()
                        && user.getMetadata().getGeneration().equals(ready.observedGeneration()))
            .isPresent();
  }

  private static @Nullable String secret(KafkaUser user) {
    return user.spec().hasCredentials() ? user.getMetadata().getName() : null;
  }

  private static @Nullable List<String> acls(UserState state) {
    return state.acls().isEmpty()
        ? null
        : state.acls().stream()
            .filter(UserAcls::allows)
            .map(UserAcls::describe)
            .sorted()
            .limit(MAX_ACLS)
            .toList();
  }

  private static @Nullable Map<String, Number> quotas(UserState state) {
    Map<String, Number> quotas = new TreeMap<>();
    state.quotas().forEach((quota, rate) -> quotas.put(UserState.QUOTA_FIELDS.get(quota), rate));
    return quotas.isEmpty() ? null : quotas;
  }

  private KafkaUserStatus latest(KafkaUser user) {
    return Objects.requireNonNullElse(status.latest(user), KafkaUserStatus.EMPTY);
  }

  private void write(Outcome outcome, @Nullable ClusterRef cluster, @Nullable String principal) {
    KafkaUserStatus last = latest(outcome.user());
    UserState held = outcome.held();
    long generation = outcome.user().getMetadata().getGeneration();
    List<Condition> conditions =
        StatusConditions.of(
            last.conditions(), outcome.reason(), outcome.message(), generation, clock.instant());
    status.write(
        outcome.user(),
        StatusConditions.priority(last.conditions(), conditions),
        new KafkaUserStatus(
            conditions,
            generation,
            cluster,
            principal,
            held == null || principal == null ? last.secret() : secret(outcome.user()),
            held == null ? last.acls() : acls(held),
            held == null ? last.quotas() : quotas(held),
            held == null ? last.certificateExpires() : outcome.certificateExpires()));
  }
}
