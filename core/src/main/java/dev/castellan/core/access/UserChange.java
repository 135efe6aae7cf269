package dev.castellan.core.access;

import dev.castellan.core.text.NameList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.acl.AclBinding;

/** What takes one principal from what Kafka holds to what it should. */
public record UserChange(String principal, UserState held, UserState wanted) {
  /** Only tenants get any, and those topics' names are not theirs to see. */
  private static final String DENIALS = "DENY ACLs for other namespaces' topics";

  public boolean isEmpty() {
    return held.equals(wanted);
  }

  public List<AclBinding> addedAcls() {
    return wanted.acls().stream().filter(acl -> !held.acls().contains(acl)).toList();
  }

  public List<AclBinding> removedAcls() {
    return held.acls().stream().filter(acl -> !wanted.acls().contains(acl)).toList();
  }

  /** Kafka's names of the quotas to set or remove. */
  public List<String> changedQuotas() {
    return UserState.QUOTA_FIELDS.keySet().stream()
        .filter(quota -> !Objects.equals(held.quotas().get(quota), wanted.quotas().get(quota)))
        .sorted()
        .toList();
  }

  public boolean changesScram() {
    return !Objects.equals(held.scramIterations(), wanted.scramIterations());
  }

  /** For an Event or a condition. */
  public String describe() {
    List<String> steps = new ArrayList<>();
    if (changesScram()) {
      steps.add(wanted.scramIterations() == null ? "remove the password" : "set the password");
    }
    changedQuotas()
        .forEach(
            quota ->
                steps.add(
                    (wanted.quotas().containsKey(quota) ? "set " : "remove ")
                        + UserState.QUOTA_FIELDS.get(quota)));
    steps.addAll(aclSteps());
    return NameList.some(steps);
  }

  /** Each change of an ACL, in words. */
  List<String> aclSteps() {
    List<String> steps = new ArrayList<>();
    addedAcls().stream()
        .map(acl -> UserAcls.allows(acl) ? "allow " + UserAcls.describe(acl) : "add " + DENIALS)
        .distinct()
        .sorted()
        .forEach(steps::add);
    removedAcls().stream()
        .map(acl -> UserAcls.allows(acl) ? "revoke " + UserAcls.describe(acl) : "remove " + DENIALS)
        .distinct()
        .sorted()
        .forEach(steps::add);
    return steps;
  }
}
