package dev.castellan.operator.user;

import static org.apache.kafka.common.acl.AclPermissionType.ALLOW;
import static org.apache.kafka.common.acl.AclPermissionType.DENY;

import dev.castellan.core.access.UserAcls;
import dev.castellan.core.access.UserChange;
import dev.castellan.operator.kafka.RequestBatches;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialAlteration;
import org.apache.kafka.clients.admin.UserScramCredentialDeletion;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.jspecify.annotations.Nullable;

/** Changes what Kafka holds for principals, in batches with an error per principal. */
final class KafkaUserClient {
  /** The Admin client hashes passwords on its one network thread, which topics share. */
  private static final int USERS_PER_BATCH = 50;

  /** Well under the controller's limit of records per request. */
  private static final int ACLS_PER_CALL = 1000;

  /** A change, with the password for when it sets one. */
  record Write(UserChange change, @Nullable String password) {
    @Override
    public String toString() {
      return change.toString();
    }
  }

  private final Admin admin;

  KafkaUserClient(Admin admin) {
    this.admin = admin;
  }

  /** Returns Kafka's complaint for each principal whose change failed. */
  Map<String, String> apply(List<Write> writes) {
    Map<String, String> failures = new HashMap<>();
    for (List<Write> batch : RequestBatches.of(writes, USERS_PER_BATCH)) {
      // Limits before the password that they limit, and a new permission before the one that it
      // replaces goes. A DENY comes before the grant that it limits, and goes after it.
      alterQuotas(batch, failures);
      Map<String, String> refused = new HashMap<>();
      createAcls(acls(batch, UserChange::addedAcls, DENY, Set.of()), refused);
      createAcls(acls(batch, UserChange::addedAcls, ALLOW, refused.keySet()), refused);
      deleteAcls(acls(batch, UserChange::removedAcls, ALLOW, Set.of()), refused);
      deleteAcls(acls(batch, UserChange::removedAcls, DENY, refused.keySet()), refused);
      refused.forEach(failures::putIfAbsent);
      alterPasswords(batch, failures);
    }
    return failures;
  }

  private static List<AclBinding> acls(
      List<Write> batch,
      Function<UserChange, List<AclBinding>> acls,
      AclPermissionType permission,
      Set<String> skippedPrincipals) {
    return batch.stream()
        .map(Write::change)
        .filter(change -> !skippedPrincipals.contains(change.principal()))
        .flatMap(change -> acls.apply(change).stream())
        .filter(acl -> acl.entry().permissionType() == permission)
        .toList();
  }

  private void createAcls(List<AclBinding> acls, Map<String, String> failures) {
    for (List<AclBinding> added : RequestBatches.of(acls, ACLS_PER_CALL)) {
      collect(admin.createAcls(added).values(), acl -> UserAcls.user(acl).orElseThrow(), failures);
    }
  }

  private void deleteAcls(List<AclBinding> acls, Map<String, String> failures) {
    for (List<AclBinding> removed : RequestBatches.of(acls, ACLS_PER_CALL)) {
      Map<AclBindingFilter, AclBinding> filters =
          removed.stream().collect(Collectors.toMap(AclBinding::toFilter, acl -> acl));
      collect(
          admin.deleteAcls(filters.keySet()).values(),
          filter -> UserAcls.user(Objects.requireNonNull(filters.get(filter))).orElseThrow(),
          failures);
    }
  }

  private void alterQuotas(List<Write> batch, Map<String, String> failures) {
    List<ClientQuotaAlteration> alterations = new ArrayList<>();
    for (Write write : batch) {
      UserChange change = write.change();
      List<ClientQuotaAlteration.Op> operations =
          change.changedQuotas().stream()
              .map(name -> new ClientQuotaAlteration.Op(name, change.wanted().quotas().get(name)))
              .toList();
      if (!operations.isEmpty()) {
        var user = new ClientQuotaEntity(Map.of(ClientQuotaEntity.USER, change.principal()));
        alterations.add(new ClientQuotaAlteration(user, operations));
      }
    }
    if (!alterations.isEmpty()) {
      collect(
          admin.alterClientQuotas(alterations).values(),
          entity -> String.valueOf(entity.entries().get(ClientQuotaEntity.USER)),
          failures);
    }
  }

  private void alterPasswords(List<Write> batch, Map<String, String> failures) {
    List<UserScramCredentialAlteration> alterations = new ArrayList<>();
    for (Write write : batch) {
      UserChange change = write.change();
      Integer iterations = change.wanted().scramIterations();
      if (change.changesScram()) {
        alterations.add(
            iterations == null
                ? new UserScramCredentialDeletion(change.principal(), ScramMechanism.SCRAM_SHA_512)
                : new UserScramCredentialUpsertion(
                    change.principal(),
                    new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, iterations),
                    Objects.requireNonNull(write.password())));
      }
    }
    if (!alterations.isEmpty()) {
      collect(admin.alterUserScramCredentials(alterations).values(), user -> user, failures);
    }
  }

  private static <K> void collect(
      Map<K, ? extends KafkaFuture<?>> results,
      Function<K, String> principal,
      Map<String, String> failures) {
    for (Map.Entry<K, ? extends KafkaFuture<?>> result : results.entrySet()) {
      try {
        KafkaFutures.await(result.getValue());
      } catch (InterruptException stopping) {
        throw stopping;
      } catch (KafkaException failure) {
        failures.putIfAbsent(principal.apply(result.getKey()), failure.toString());
      }
    }
  }
}
