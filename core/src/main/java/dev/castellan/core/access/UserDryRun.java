package dev.castellan.core.access;

import dev.castellan.core.access.UserDecision.Apply;
import dev.castellan.core.access.UserDecision.Confine;
import dev.castellan.core.access.UserDecision.Refuse;
import dev.castellan.core.access.UserDecision.Revoke;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.settings.Sizes;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.crds.user.KafkaUserSpec;
import dev.castellan.crds.user.KafkaUserSpec.Authentication;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Says what carrying out one of {@link UserPlanner}'s decisions would change.
 *
 * @param inKafka by principal
 * @param external null on a cluster that Castellan runs
 * @param home the KafkaCluster's namespace
 */
public record UserDryRun(
    Map<String, UserState> inKafka,
    MarkerSet markers,
    @Nullable ExternalUserPlanner external,
    String home) {

  /**
   * What would happen to one user.
   *
   * @param change null if Kafka stays as it is
   * @param endsLogin whether the password or certificate that its clients have stops working
   * @param refusal why all or part of the spec would not be applied
   */
  public record Result(
      @Nullable UserChange change,
      List<String> steps,
      boolean endsLogin,
      @Nullable Refuse refusal,
      List<String> warnings) {
    static Result refused(Refuse refusal) {
      return new Result(null, List.of(), false, refusal, List.of());
    }
  }

  /**
   * @param before the resource as it is now; null for a new one
   */
  public Result of(KafkaUser user, @Nullable KafkaUser before, UserDecision decision) {
    if (decision instanceof Apply apply) {
      return apply(
          user, before != null && before.status().principal() != null ? before : null, apply);
    }
    if (decision instanceof Confine confine) {
      return of(user, before, confine.then());
    }
    if (decision instanceof Revoke revoke) {
      return revoke(user, revoke);
    }
    return decision instanceof Refuse refuse
        ? Result.refused(refuse)
        : new Result(null, List.of(), false, null, List.of());
  }

  private Result apply(KafkaUser user, @Nullable KafkaUser before, Apply decision) {
    String principal = decision.principal();
    UserState held = held(principal).decidedBy(user);
    Integer iterations =
        login(user) == Authentication.SCRAM_SHA_512
            ? Objects.requireNonNullElse(held.scramIterations(), held.nextIterations(null))
            : null;
    Refuse refusal =
        decision.refusal() == null ? null : new Refuse(Reason.NOT_ALLOWED, decision.refusal());
    UserChange change;
    if (external != null) {
      ExternalUserPlanner.Step step = external.apply(user, decision, iterations);
      change = step.change();
      refusal = step.problem() == null ? refusal : step.problem();
      if (step.problem() != null && change.isEmpty()) {
        return Result.refused(step.problem());
      }
    } else {
      Optional<Refuse> takeover =
          UserTakeover.refusal(user, principal, held(principal), markers, home);
      if (before == null && takeover.isPresent()) {
        return Result.refused(takeover.get());
      }
      Integer wanted = hasOthersPassword(user, principal) ? held.scramIterations() : iterations;
      change = new UserChange(principal, held, decision.wanted().withScram(wanted));
    }

    List<String> steps = new ArrayList<>();
    List<String> warnings = new ArrayList<>();
    Optional.ofNullable(decision.exclusions()).ifPresent(warnings::add);
    boolean endsLogin =
        before == null
            ? firstLogin(user, change, steps)
            : changeLogin(user, before, change, steps, warnings);
    steps.addAll(quotasAndAcls(change));
    return new Result(change, steps, endsLogin, refusal, warnings);
  }

  private static boolean firstLogin(KafkaUser user, UserChange change, List<String> steps) {
    steps.add(
        user.spec().hasCredentials()
            ? "give the principal %s a %s, in the Secret %s"
                .formatted(change.principal(), credential(user), user.getMetadata().getName())
            : "manage the principal " + change.principal() + ", which logs in by other means");
    boolean replaces =
        change.held().scramIterations() != null
            && user.spec().hasCredentials()
            && user.spec().passwordSecret() == null;
    if (replaces) {
      steps.add("revoke the password that Kafka has for it");
    }
    return replaces;
  }

  private static boolean changeLogin(
      KafkaUser user,
      KafkaUser before,
      UserChange change,
      List<String> steps,
      List<String> warnings) {
    KafkaUserSpec spec = user.spec();
    if (login(user) != login(before)) {
      if (before.spec().hasCredentials()) {
        steps.add("revoke the " + credential(before));
      }
      if (spec.hasCredentials()) {
        steps.add("issue a " + credential(user));
      }
      return before.spec().hasCredentials();
    }
    if (!spec.hasCredentials()) {
      return false;
    }
    if (!Objects.equals(spec.listener(), before.spec().listener())
        || !Objects.equals(spec.secretTemplate(), before.spec().secretTemplate())) {
      steps.add("update the Secret " + user.getMetadata().getName());
    }
    String source = spec.passwordSecret();
    if (source != null && !source.equals(before.spec().passwordSecret())) {
      steps.add("take the password from the Secret " + source);
      warnings.add("Unless that is the present password, its clients cannot log in again.");
    } else if (source == null
        && !Objects.equals(
            Annotations.get(user, Annotations.ROTATE),
            Annotations.get(before, Annotations.ROTATE))) {
      steps.add("revoke the " + credential(user) + ", and issue a new one");
      return true;
    } else if (change.changesScram()) {
      steps.add(
          change.wanted().scramIterations() == null ? "remove the password" : "set the password");
    }
    return false;
  }

  private Result revoke(KafkaUser user, Revoke decision) {
    String principal = decision.principal();
    UserState held = held(principal).decidedBy(user);
    Integer kept = hasOthersPassword(user, principal) ? held.scramIterations() : null;
    UserChange change =
        external == null
            ? new UserChange(principal, held, UserState.NONE.withScram(kept))
            : external.revoke(principal).change();
    boolean endsLogin = change.changesScram() || login(user) == Authentication.MTLS;
    List<String> steps = new ArrayList<>();
    if (endsLogin) {
      steps.add("revoke the " + credential(user));
    }
    steps.addAll(quotasAndAcls(change));
    return new Result(
        change,
        steps,
        endsLogin,
        user.isMarkedForDeletion() ? null : new Refuse(Reason.NOT_ALLOWED, decision.message()),
        List.of());
  }

  private static List<String> quotasAndAcls(UserChange change) {
    List<String> steps = new ArrayList<>();
    for (String quota : change.changedQuotas()) {
      Double was = change.held().quotas().get(quota);
      Double next = change.wanted().quotas().get(quota);
      String field = "quotas." + UserState.QUOTA_FIELDS.get(quota);
      steps.add(
          (next == null ? "remove " + field : "set " + field + " to " + amount(quota, next))
              + (was == null ? "" : " (was " + amount(quota, was) + ")"));
    }
    steps.addAll(change.aclSteps());
    return steps;
  }

  private static String amount(String quota, double value) {
    return quota.equals(UserState.PRODUCE_RATE) || quota.equals(UserState.CONSUME_RATE)
        ? Sizes.format((long) value)
        : BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
  }

  private boolean hasOthersPassword(KafkaUser user, String principal) {
    Marker.User marker = markers.user(principal);
    return !user.spec().hasCredentials() && (marker == null || marker.password() == null);
  }

  UserState held(String principal) {
    return inKafka.getOrDefault(principal, UserState.NONE);
  }

  private static Authentication login(KafkaUser user) {
    return Objects.requireNonNullElse(user.spec().authentication(), Authentication.SCRAM_SHA_512);
  }

  private static String credential(KafkaUser user) {
    return login(user) == Authentication.MTLS ? "certificate" : "password";
  }
}
