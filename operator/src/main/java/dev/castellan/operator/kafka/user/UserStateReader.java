package dev.castellan.operator.kafka.user;

import dev.castellan.core.access.ExternalUserReading;
import dev.castellan.core.access.ExternalUserReading.Part;
import dev.castellan.core.access.UserAcls;
import dev.castellan.core.access.UserState;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialsDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.SecurityDisabledException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.quota.ClientQuotaFilter;
import org.apache.kafka.common.quota.ClientQuotaFilterComponent;

/** Reads the passwords, ACLs and quotas of every principal that has any, in one call each. */
public final class UserStateReader {
  private final KafkaFuture<Collection<AclBinding>> acls;
  private final KafkaFuture<Map<ClientQuotaEntity, Map<String, Double>>> quotas;
  private final KafkaFuture<Map<String, UserScramCredentialsDescription>> passwords;

  private UserStateReader(Admin admin) {
    acls = admin.describeAcls(AclBindingFilter.ANY).values();
    quotas =
        admin
            .describeClientQuotas(
                ClientQuotaFilter.containsOnly(
                    List.of(ClientQuotaFilterComponent.ofEntityType(ClientQuotaEntity.USER))))
            .entities();
    passwords = admin.describeUserScramCredentials().all();
  }

  /** By principal, on a cluster that Castellan runs. No KafkaUser decides over a DENY there. */
  public static Map<String, UserState> read(Admin admin) {
    UserStateReader calls = new UserStateReader(admin);
    return states(
        KafkaFutures.await(calls.acls).stream().filter(UserAcls::allows).toList(),
        KafkaFutures.await(calls.quotas),
        KafkaFutures.await(calls.passwords).values());
  }

  /** By principal, only the ACLs, DENY too. A Kafka without an authorizer has none. */
  public static Map<String, UserState> readAcls(Admin admin) {
    var acls = admin.describeAcls(AclBindingFilter.ANY).values();
    return states(
        ifSupported(acls, Part.ACLS, new HashSet<>()).orElse(List.of()), Map.of(), List.of());
  }

  /**
   * @throws org.apache.kafka.common.errors.AuthorizationException if any part may not be read,
   *     since a principal that others use could then look unused
   */
  public static ExternalUserReading readExternal(Admin admin, OperatorLogin login) {
    UserStateReader calls = new UserStateReader(admin);
    var cluster =
        admin.describeCluster(new DescribeClusterOptions().includeAuthorizedOperations(true));
    Set<Part> unsupported = EnumSet.noneOf(Part.class);
    var passwords = ifSupported(calls.passwords, Part.PASSWORDS, unsupported).orElse(Map.of());
    Map<String, UserState> states =
        states(
            ifSupported(calls.acls, Part.ACLS, unsupported).orElse(List.of()),
            ifSupported(calls.quotas, Part.QUOTAS, unsupported).orElse(Map.of()),
            passwords.values());
    // Null if Kafka does not say; it then refuses the change itself.
    Set<AclOperation> allowed =
        Objects.requireNonNullElse(
            KafkaFutures.await(cluster.authorizedOperations()), EnumSet.allOf(AclOperation.class));
    Set<Part> readOnly = EnumSet.allOf(Part.class);
    readOnly.removeIf(
        part ->
            allowed.contains(
                part == Part.QUOTAS ? AclOperation.ALTER_CONFIGS : AclOperation.ALTER));
    return new ExternalUserReading(
        String.valueOf(KafkaFutures.await(cluster.clusterId())),
        states,
        passwords.values().stream()
            .filter(user -> !user.credentialInfos().stream().allMatch(UserStateReader::isSha512))
            .map(UserScramCredentialsDescription::name)
            .collect(Collectors.toSet()),
        unsupported,
        readOnly,
        login.names());
  }

  private static <T> Optional<T> ifSupported(
      KafkaFuture<T> call, Part part, Set<Part> unsupported) {
    try {
      return Optional.of(KafkaFutures.await(call));
    } catch (SecurityDisabledException | UnsupportedVersionException lacking) {
      unsupported.add(part);
      return Optional.empty();
    }
  }

  private static Map<String, UserState> states(
      Collection<AclBinding> acls,
      Map<ClientQuotaEntity, Map<String, Double>> quotas,
      Collection<UserScramCredentialsDescription> passwords) {
    Map<String, Set<AclBinding>> aclsByUser = new HashMap<>();
    for (AclBinding acl : acls) {
      UserAcls.user(acl)
          .ifPresent(user -> aclsByUser.computeIfAbsent(user, any -> new HashSet<>()).add(acl));
    }
    Map<String, UserState> states = new HashMap<>();
    for (var quota : quotas.entrySet()) {
      Map<String, Double> known = new HashMap<>(quota.getValue());
      known.keySet().retainAll(UserState.QUOTA_FIELDS.keySet());
      Optional.ofNullable(quota.getKey().entries().get(ClientQuotaEntity.USER))
          .ifPresent(user -> states.put(user, UserState.NONE.withQuotas(known)));
    }
    aclsByUser.forEach(
        (user, held) -> states.put(user, states.getOrDefault(user, UserState.NONE).withAcls(held)));
    for (UserScramCredentialsDescription user : passwords) {
      for (ScramCredentialInfo info : user.credentialInfos()) {
        if (isSha512(info)) {
          UserState state = states.getOrDefault(user.name(), UserState.NONE);
          states.put(user.name(), state.withScram(info.iterations()));
        }
      }
    }
    return states;
  }

  private static boolean isSha512(ScramCredentialInfo password) {
    return password.mechanism() == ScramMechanism.SCRAM_SHA_512;
  }
}
