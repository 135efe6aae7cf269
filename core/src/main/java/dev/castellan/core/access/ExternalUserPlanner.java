package dev.castellan.core.access;

import dev.castellan.core.access.ExternalUserReading.Part;
import dev.castellan.core.access.UserDecision.Apply;
import dev.castellan.core.access.UserDecision.Confine;
import dev.castellan.core.access.UserDecision.Refuse;
import dev.castellan.core.tenant.TopicSharing;
import dev.castellan.crds.Reason;
import dev.castellan.crds.user.KafkaUser;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.acl.AclBinding;
import org.jspecify.annotations.Nullable;

/**
 * Narrows {@link UserPlanner}'s decisions to what may be done on an external cluster: a change
 * touches only what Castellan made, and never the operator's own login.
 *
 * @param owned by principal
 * @param home the KafkaCluster's namespace
 */
public record ExternalUserPlanner(
    ExternalUserReading kafka,
    Map<String, UserOwnership> owned,
    TopicSharing sharing,
    String home) {

  /**
   * What can be done now.
   *
   * @param change from Castellan's part of what Kafka holds
   * @param asked what the spec asks for, of which the change may leave some out
   * @param problem why it does
   */
  public record Step(UserChange change, UserState asked, @Nullable Refuse problem) {
    /** Whether Kafka has, or is about to get, the password that was asked for. */
    public boolean grantsPassword() {
      return asked.scramIterations() != null
          && asked.scramIterations().equals(change.wanted().scramIterations());
    }
  }

  /**
   * @param iterations those of the user's password; null for a user without one
   */
  public Step apply(KafkaUser user, Apply decision, @Nullable Integer iterations) {
    String principal = decision.principal();
    UserState held = held(principal);
    UserState asked = withDenials(user, principal, held, decision.wanted().withScram(iterations));
    Refuse refusal = refusal(user, principal, held, iterations != null).orElse(null);
    if (refusal == null) {
      return step(principal, held, asked);
    }
    // A grant that leaves the spec goes all the same.
    Set<AclBinding> kept = new HashSet<>(held.acls());
    kept.retainAll(asked.acls());
    UserState narrowed = withDenials(user, principal, held, held.withAcls(kept));
    return new Step(step(principal, held, narrowed).change(), asked, refusal);
  }

  public Step confine(KafkaUser user, Confine decision) {
    String principal = decision.principal();
    UserState held = held(principal);
    Set<AclBinding> kept = held.acls().stream().filter(decision.keep()).collect(Collectors.toSet());
    return step(principal, held, withDenials(user, principal, held, held.withAcls(kept)));
  }

  public Step revoke(String principal) {
    return step(principal, held(principal), UserState.NONE);
  }

  /** What must be stored before a change is sent. */
  public UserOwnership before(KafkaUser user, UserChange change) {
    Set<String> entries = new HashSet<>(entries(change.principal()));
    entries.addAll(UserOwnership.entriesOf(change.wanted()));
    return ownership(user, change.principal(), entries);
  }

  /**
   * What to keep once nothing is left to change. What the spec asks for stays even if it is not
   * seen, since the broker that answered may be behind.
   */
  public UserOwnership after(KafkaUser user, Step step) {
    Set<String> entries = UserOwnership.entriesOf(step.asked());
    entries.addAll(UserOwnership.entriesOf(step.change().held()));
    entries.retainAll(entries(step.change().principal()));
    return ownership(user, step.change().principal(), entries);
  }

  /** What someone else made for the principal, in words. */
  public Optional<String> madeByOthers(String principal) {
    return madeByOthers(principal, held(principal));
  }

  private Optional<String> madeByOthers(String principal, UserState held) {
    UserState all = kafka.of(principal);
    List<String> parts = new ArrayList<>();
    if ((all.scramIterations() != null && held.scramIterations() == null)
        || kafka.otherPasswords().contains(principal)) {
      parts.add("a password");
    }
    if (!all.acls().equals(held.acls())) {
      parts.add("ACLs");
    }
    if (!all.quotas().equals(held.quotas())) {
      parts.add("quotas");
    }
    return parts.isEmpty() ? Optional.empty() : Optional.of(String.join(" and ", parts));
  }

  private Optional<Refuse> refusal(
      KafkaUser user, String principal, UserState held, boolean withPassword) {
    if (kafka.isOperator(principal)) {
      return Optional.of(ownLogin(principal));
    }
    boolean tenant = isTenant(user);
    // A password would make its holder that principal, with all that others have given it.
    boolean takesOver =
        withPassword ? held.scramIterations() == null : tenant && held.equals(UserState.NONE);
    String others = takesOver ? madeByOthers(principal, held).orElse(null) : null;
    if (others != null) {
      return refuse(
          Reason.NAME_CONFLICT,
          "Kafka holds %s for the principal %s that Castellan did not make, so it is left alone. Give this resource another name, or have that removed with Kafka's tools.%s"
              .formatted(
                  others,
                  principal,
                  tenant ? "" : " To only add ACLs and quotas, set authentication: none."));
    }
    if (withPassword && kafka.unsupported().contains(Part.PASSWORDS)) {
      return refuse(
          Reason.NOT_SUPPORTED,
          "spec.authentication is scram-sha-512, but this Kafka does not let clients set passwords. Create the login with its own tools, and set authentication: none.");
    }
    if (withPassword && takesOver && tenant && kafka.unsupported().contains(Part.ACLS)) {
      return refuse(
          Reason.NOT_SUPPORTED,
          "This Kafka has no authorizer, so a password would open every namespace's topics, and a tenant gets none. Ask the cluster's owner to set authorizer.class.name.");
    }
    return Optional.empty();
  }

  private Step step(String principal, UserState held, UserState asked) {
    UserState all = kafka.of(principal);
    if (kafka.isOperator(principal)) {
      return new Step(
          new UserChange(principal, held, held),
          asked,
          asked.equals(held) ? null : ownLogin(principal));
    }
    List<Refuse> problems = new ArrayList<>();
    Set<AclBinding> acls = new HashSet<>(asked.acls());
    acls.removeIf(acl -> isOthers(acl, principal, held));
    Map<String, Double> quotas = quotas(asked, all, held, problems);
    boolean samePassword = Objects.equals(held.scramIterations(), asked.scramIterations());
    UserState wanted =
        new UserState(
            isBlocked(Part.ACLS, acls.equals(held.acls()), problems) ? held.acls() : acls,
            isBlocked(Part.QUOTAS, quotas.equals(held.quotas()), problems) ? held.quotas() : quotas,
            isBlocked(Part.PASSWORDS, samePassword, problems)
                ? held.scramIterations()
                : asked.scramIterations());
    return new Step(
        new UserChange(principal, held, wanted),
        asked,
        problems.isEmpty() ? null : problems.get(0));
  }

  private static Map<String, Double> quotas(
      UserState asked, UserState all, UserState held, List<Refuse> problems) {
    Map<String, Double> quotas = new HashMap<>();
    for (String quota : asked.quotas().keySet().stream().sorted().toList()) {
      Double present = all.quotas().get(quota);
      if (present == null || held.quotas().containsKey(quota)) {
        quotas.put(quota, asked.quotas().get(quota));
      } else if (!present.equals(asked.quotas().get(quota))) {
        problems.add(
            new Refuse(
                Reason.NAME_CONFLICT,
                "spec.quotas.%s is not applied: someone else set the user's %s to another value. Remove it from the spec, or from Kafka with kafka-configs.sh."
                    .formatted(UserState.QUOTA_FIELDS.get(quota), quota)));
      }
    }
    return quotas;
  }

  /** Whether a part that should change cannot. If so, the reason is added to the problems. */
  private boolean isBlocked(Part part, boolean unchanged, List<Refuse> problems) {
    if (unchanged) {
      return false;
    }
    if (kafka.unsupported().contains(part)) {
      problems.add(
          new Refuse(
              Reason.NOT_SUPPORTED,
              part == Part.ACLS
                  ? "spec.access is not applied: this Kafka has no authorizer, so every client may do everything. Have authorizer.class.name set there, or remove spec.access."
                  : "spec.quotas is not applied: this Kafka does not let clients set quotas. Remove it."));
      return true;
    }
    if (kafka.readOnly().contains(part)) {
      problems.add(
          new Refuse(
              Reason.NOT_ALLOWED,
              part == Part.QUOTAS
                  ? "Kafka does not let the operator change quotas. Allow the login of spec.external.clientSecret AlterConfigs on the cluster."
                  : "Kafka does not let the operator change passwords and ACLs. Allow the login of spec.external.clientSecret Alter on the cluster."));
      return true;
    }
    return false;
  }

  /**
   * No guard keeps a tenant from other namespaces' topics within its prefix, so ACLs do. A grant
   * that someone else made is not limited, even if the spec repeats it.
   */
  private UserState withDenials(KafkaUser user, String principal, UserState held, UserState state) {
    Set<AclBinding> acls =
        state.acls().stream()
            .filter(UserAcls::allows)
            .collect(Collectors.toCollection(HashSet::new));
    if (isTenant(user)) {
      Set<AclBinding> own = new HashSet<>(acls);
      own.removeIf(acl -> isOthers(acl, principal, held));
      acls.addAll(UserAcls.denials(own, sharing, user.getMetadata().getNamespace()));
    }
    return state.withAcls(acls);
  }

  private boolean isOthers(AclBinding acl, String principal, UserState held) {
    return kafka.of(principal).acls().contains(acl) && !held.acls().contains(acl);
  }

  private UserState held(String principal) {
    UserOwnership ownership = owned.get(principal);
    return ownership == null ? UserState.NONE : ownership.partOf(kafka.of(principal));
  }

  private Set<String> entries(String principal) {
    UserOwnership ownership = owned.get(principal);
    return ownership == null ? Set.of() : ownership.entries();
  }

  private boolean isTenant(KafkaUser user) {
    return !user.getMetadata().getNamespace().equals(home);
  }

  private static UserOwnership ownership(KafkaUser user, String principal, Set<String> entries) {
    return new UserOwnership(
        principal, user.getMetadata().getNamespace(), user.getMetadata().getName(), entries);
  }

  private static Refuse ownLogin(String principal) {
    return new Refuse(
        Reason.NOT_ALLOWED,
        "The principal %s is the operator's own login to this cluster, which it never changes or removes. Use another principal, or first give spec.external.clientSecret of the KafkaCluster another login."
            .formatted(principal));
  }

  private static Optional<Refuse> refuse(Reason reason, String message) {
    return Optional.of(new Refuse(reason, message));
  }
}
