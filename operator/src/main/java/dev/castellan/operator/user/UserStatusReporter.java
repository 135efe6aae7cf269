package dev.castellan.operator.user;

import dev.castellan.core.access.UserAcls;
import dev.castellan.core.access.UserState;
import dev.castellan.crds.Condition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.crds.user.KafkaUserStatus;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.Kube;
import dev.castellan.operator.kubernetes.StatusConditions;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes to the KafkaUser resource: its status and its finalizer. */
final class UserStatusReporter {
  private static final String FINALIZER = "castellan.dev/user";
  private static final int MAX_ACLS = 100;

  private final Kube kube;

  UserStatusReporter(Kube kube) {
    this.kube = kube;
  }

  /** Changes the conditions, and leaves the rest as last seen. */
  void report(KafkaUser user, Reason reason, String message) {
    write(user, reason, message, latest(user));
  }

  /** Changes the conditions, and mirrors what Kafka holds. */
  void report(
      KafkaUser user,
      Reason reason,
      String message,
      UserState held,
      @Nullable Instant certificateExpires) {
    report(user, reason, message, held, certificateExpires, List.of());
  }

  /** The same, with sentences that follow the message. */
  void report(
      KafkaUser user,
      Reason reason,
      String message,
      UserState held,
      @Nullable Instant certificateExpires,
      List<String> notes) {
    KafkaUserStatus last = latest(user);
    Map<String, Long> quotas = new TreeMap<>();
    held.quotas()
        .forEach((quota, rate) -> quotas.put(UserState.QUOTA_FIELDS.get(quota), rate.longValue()));
    write(
        user,
        reason,
        notes.isEmpty() ? message : message + " " + String.join(" ", notes),
        new KafkaUserStatus(
            null,
            null,
            last.cluster(),
            last.principal(),
            last.secret(),
            listed(held),
            quotas.isEmpty() ? null : quotas,
            certificateExpires == null ? null : certificateExpires.toString()));
  }

  /**
   * Gives a user its principal. Once this is stored, deleting the resource takes the principal's
   * access away.
   */
  void bind(KafkaUser user, ClusterKey cluster, String principal) {
    hold(user);
    write(
        user,
        Reason.UPDATING,
        "Creating the user.",
        new KafkaUserStatus(
            null,
            null,
            cluster.toRef(),
            principal,
            user.getMetadata().getName(),
            null,
            null,
            null));
  }

  /** Adds the finalizer unless it is there. */
  void hold(KafkaUser user) {
    if (!user.hasFinalizer(FINALIZER)) {
      setFinalizers(
          user, Stream.concat(user.getFinalizers().stream(), Stream.of(FINALIZER)).toList());
    }
  }

  void release(KafkaUser user) {
    if (user.hasFinalizer(FINALIZER)) {
      setFinalizers(
          user, user.getFinalizers().stream().filter(other -> !other.equals(FINALIZER)).toList());
    }
  }

  /**
   * Whether this very spec and these ACLs were last reported in sync, so that a difference now is
   * someone else's doing.
   */
  boolean wasInSync(KafkaUser user, UserState wanted) {
    KafkaUserStatus last = latest(user);
    return Objects.equals(last.acls(), listed(wanted))
        && Condition.find(last.conditions(), Condition.READY)
            .filter(
                ready ->
                    ready.holds()
                        && user.getMetadata().getGeneration().equals(ready.observedGeneration()))
            .isPresent();
  }

  private static @Nullable List<String> listed(UserState state) {
    return state.acls().isEmpty()
        ? null
        : state.acls().stream().map(UserAcls::describe).sorted().limit(MAX_ACLS).toList();
  }

  private KafkaUserStatus latest(KafkaUser user) {
    return Objects.requireNonNullElse(kube.status().latest(user), KafkaUserStatus.EMPTY);
  }

  private void write(KafkaUser user, Reason reason, String message, KafkaUserStatus facts) {
    long generation = user.getMetadata().getGeneration();
    List<Condition> before = latest(user).conditions();
    List<Condition> conditions =
        StatusConditions.of(before, reason, message, generation, kube.clock().instant());
    kube.status()
        .write(
            user,
            StatusConditions.priority(before, conditions),
            new KafkaUserStatus(
                conditions,
                generation,
                facts.cluster(),
                facts.principal(),
                facts.secret(),
                facts.acls(),
                facts.quotas(),
                facts.certificateExpires()));
  }

  private void setFinalizers(KafkaUser user, List<String> finalizers) {
    String patch =
        kube.client()
            .getKubernetesSerialization()
            .asJson(
                List.of(
                    Map.of(
                        "op",
                        "replace",
                        "path",
                        "/metadata/resourceVersion",
                        "value",
                        user.getMetadata().getResourceVersion()),
                    Map.of("op", "add", "path", "/metadata/finalizers", "value", finalizers)));
    kube.client().resource(user).patch(PatchContext.of(PatchType.JSON), patch);
  }
}
