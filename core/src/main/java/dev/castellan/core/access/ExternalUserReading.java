package dev.castellan.core.access;

import java.util.Map;
import java.util.Set;

/**
 * One reading of an external cluster's users.
 *
 * @param inKafka by principal, whoever made it; DENY ACLs too
 * @param otherPasswords the principals with a password for another mechanism than SCRAM-SHA-512
 * @param unsupported what this Kafka does not have
 * @param readOnly what the operator's login may not change
 * @param operatorNames the names that the operator's login may have in Kafka
 */
public record ExternalUserReading(
    String clusterId,
    Map<String, UserState> inKafka,
    Set<String> otherPasswords,
    Set<Part> unsupported,
    Set<Part> readOnly,
    Set<String> operatorNames) {

  /** The parts of a user, each with its own requests. */
  public enum Part {
    PASSWORDS,
    ACLS,
    QUOTAS
  }

  public UserState of(String principal) {
    return inKafka.getOrDefault(principal, UserState.NONE);
  }

  /** A cluster's mapping rules may change a name's case. */
  public boolean isOperator(String principal) {
    return operatorNames.stream().anyMatch(principal::equalsIgnoreCase);
  }
}
