package dev.castellan.core.access;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.common.acl.AclBinding;

/**
 * What Castellan made for one principal on an external cluster, and so may change or remove. An
 * entry is stored before Kafka is asked for it. It names the value too, so a password or quota that
 * someone replaces becomes theirs.
 *
 * @param namespace and name are the KafkaUser's
 * @param entries one line for each ACL, quota and password
 */
public record UserOwnership(String principal, String namespace, String name, Set<String> entries) {
  public UserOwnership {
    entries = Set.copyOf(entries);
  }

  /** The entries that would cover a state. */
  static Set<String> entriesOf(UserState state) {
    Set<String> entries = new TreeSet<>();
    state.acls().forEach(acl -> entries.add(entry(acl)));
    state.quotas().forEach((quota, limit) -> entries.add(entry(quota, limit)));
    if (state.scramIterations() != null) {
      entries.add(entry(state.scramIterations()));
    }
    return entries;
  }

  public UserOwnership withEntries(Set<String> other) {
    return new UserOwnership(principal, namespace, name, other);
  }

  /** Castellan's part of what Kafka holds. */
  UserState partOf(UserState inKafka) {
    Map<String, Double> quotas = new HashMap<>(inKafka.quotas());
    quotas.entrySet().removeIf(one -> !entries.contains(entry(one.getKey(), one.getValue())));
    Integer iterations = inKafka.scramIterations();
    return new UserState(
        inKafka.acls().stream()
            .filter(acl -> entries.contains(entry(acl)))
            .collect(Collectors.toSet()),
        quotas,
        iterations != null && entries.contains(entry(iterations)) ? iterations : null);
  }

  private static String entry(AclBinding acl) {
    return String.join(
        " ",
        acl.entry().permissionType().name(),
        acl.entry().operation().name(),
        acl.entry().host(),
        acl.pattern().resourceType().name(),
        acl.pattern().patternType().name(),
        acl.pattern().name());
  }

  /** In hexadecimal, since Java's releases differ in how they print a double in decimal. */
  private static String entry(String quota, double limit) {
    return "QUOTA " + quota + " " + Double.toHexString(limit);
  }

  private static String entry(int scramIterations) {
    return ClientConfigText.SCRAM_SHA_512 + " " + scramIterations;
  }
}
