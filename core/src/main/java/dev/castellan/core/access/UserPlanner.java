package dev.castellan.core.access;

import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.tenant.TopicSharing;
import dev.castellan.core.text.DistinguishedNames;
import dev.castellan.core.text.PrintableText;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Listener.Authentication;
import dev.castellan.crds.user.Grant;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.crds.user.KafkaUserSpec;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.common.acl.AclBinding;
import org.jspecify.annotations.Nullable;

/**
 * Decides over all the KafkaUsers of one cluster at once, since they compete for principals.
 *
 * <p>A resource holds its principal once its status says so, and nothing is written to Kafka before
 * that. Status, unlike an annotation, is not the author's to write.
 */
public final class UserPlanner {
  private static final Comparator<KafkaUser> PRECEDENCE =
      Comparator.comparing((KafkaUser user) -> user.status().principal() == null)
          .thenComparing(
              user -> user.getMetadata().getCreationTimestamp(),
              Comparator.nullsLast(Comparator.naturalOrder()))
          .thenComparing(UserPlanner::path);

  private final KafkaCluster cluster;
  private final Function<String, Optional<Tenancy>> tenancies;
  private final TopicSharing sharing;
  private final List<ClientListener> listeners;
  private final Set<String> superUsers;

  /**
   * @param tenancies by namespace; empty for one that the cluster does not admit
   */
  public UserPlanner(
      KafkaCluster cluster, Function<String, Optional<Tenancy>> tenancies, TopicSharing sharing) {
    this.cluster = cluster;
    listeners = ClientAccess.listenersForUsers(cluster);
    superUsers = ClientAccess.superUsers(cluster);
    this.tenancies = tenancies;
    this.sharing = sharing;
  }

  /**
   * A resource and what to do about it.
   *
   * @param principal the one that it holds; null if it holds none
   */
  public record Planned(KafkaUser user, @Nullable String principal, UserDecision decision) {
    /** Whether this is a user in use that has no marker, as release 0.1.0 left them. */
    public boolean lacksMarker(MarkerSet markers) {
      return principal != null
          && !(decision instanceof UserDecision.Revoke)
          && markers.user(principal) == null;
    }
  }

  public List<Planned> plan(List<KafkaUser> users) {
    Map<String, KafkaUser> owners = new HashMap<>();
    return users.stream().sorted(PRECEDENCE).map(user -> plan(user, owners)).toList();
  }

  private Planned plan(KafkaUser user, Map<String, KafkaUser> owners) {
    String namespace = user.getMetadata().getNamespace();
    String principal =
        namespace.equals(cluster.getMetadata().getNamespace())
            ? Objects.requireNonNullElse(user.spec().principalName(), user.getMetadata().getName())
            : namespace + "." + user.getMetadata().getName();
    boolean holds =
        principal.equals(user.status().principal()) && owners.putIfAbsent(principal, user) == null;
    return new Planned(user, holds ? principal : null, decide(user, principal, holds, owners));
  }

  private UserDecision decide(
      KafkaUser user, String principal, boolean holds, Map<String, KafkaUser> owners) {
    String namespace = user.getMetadata().getNamespace();
    if (user.isMarkedForDeletion()) {
      return holds
          ? new UserDecision.Revoke(principal, "The resource is being deleted.")
          : new UserDecision.Release();
    }
    Tenancy tenancy = tenancies.apply(namespace).orElse(null);
    if (tenancy == null) {
      return exclude(
          principal,
          holds,
          "spec.tenants of the KafkaCluster %s does not admit the namespace %s. Ask the cluster's owner for a rule that selects it."
              .formatted(path(cluster), namespace));
    }
    if (!tenancy.home() && superUsers.contains(principal)) {
      return exclude(
          principal,
          holds,
          "The principal %s is in spec.superUsers of the KafkaCluster %s, and only a KafkaUser in that cluster's own namespace may have it. Give this resource another name."
              .formatted(principal, path(cluster)));
    }
    UserDecision decision = admitted(user, tenancy, principal, holds, owners);
    return holds && !tenancy.home()
        ? new UserDecision.Confine(
            principal,
            tenancy.prefix(),
            acl -> !tenancy.overlaps() && sharing.permits(acl, namespace, tenancy),
            decision)
        : decision;
  }

  private static UserDecision exclude(String principal, boolean holds, String message) {
    return holds
        ? new UserDecision.Revoke(principal, message)
        : new UserDecision.Refuse(Reason.NOT_ALLOWED, message);
  }

  /**
   * Another team can take a topic away at any time. That must not stop a user that exists from
   * being renewed, rotated or changed, so it gets the rest of its spec.
   */
  private UserDecision admitted(
      KafkaUser user,
      Tenancy tenancy,
      String principal,
      boolean holds,
      Map<String, KafkaUser> owners) {
    String namespace = user.getMetadata().getNamespace();
    try {
      Map<String, List<AclBinding>> grants = grants(user.spec(), principal);
      Optional<String> violation = tenantRuleViolation(user, tenancy, principal, !grants.isEmpty());
      if (violation.isPresent()) {
        return new UserDecision.Refuse(Reason.NOT_ALLOWED, violation.get());
      }
      Set<AclBinding> acls = new HashSet<>();
      String refusal = null;
      for (Map.Entry<String, List<AclBinding>> grant : grants.entrySet()) {
        List<AclBinding> refused = new ArrayList<>();
        grant
            .getValue()
            .forEach(acl -> (sharing.permits(acl, namespace, tenancy) ? acls : refused).add(acl));
        if (!refused.isEmpty()) {
          String why = sharing.refusal(grant.getKey(), refused, namespace, tenancy, path(cluster));
          boolean exists =
              holds || sharing.isRecordedFor(principal, namespace, user.getMetadata().getName());
          if (!exists || TopicSharing.topicOf(refused.get(0)).isEmpty()) {
            return new UserDecision.Refuse(Reason.NOT_ALLOWED, why);
          }
          refusal = Objects.requireNonNullElse(refusal, why);
        }
      }
      checkCluster(user);
      UserDecision apply = apply(user, tenancy, principal, acls, refusal);
      KafkaUser owner = owners.computeIfAbsent(principal, unclaimed -> user);
      if (owner.isMarkedForDeletion()) {
        return new UserDecision.Refuse(
            Reason.UPDATING,
            "Waiting for the KafkaUser %s, which is being deleted, to give up the principal %s."
                .formatted(path(owner), principal));
      }
      return owner == user
          ? apply
          : new UserDecision.Refuse(
              Reason.NAME_CONFLICT,
              "The principal %s belongs to the KafkaUser %s. Give this resource another name or principalName."
                  .formatted(principal, path(owner)));
    } catch (InvalidAccessException invalid) {
      return new UserDecision.Refuse(Reason.INVALID_SPEC, String.valueOf(invalid.getMessage()));
    }
  }

  private UserDecision.Apply apply(
      KafkaUser user,
      Tenancy tenancy,
      String principal,
      Set<AclBinding> acls,
      @Nullable String refusal) {
    KafkaUserSpec spec = user.spec();
    UserPrincipalValidation.check(spec, principal);
    List<String> warnings = new ArrayList<>();
    distinguishedNameWarning(principal).ifPresent(warnings::add);
    UserSecretTemplate.of(spec).warning().ifPresent(warnings::add);
    if (!tenancy.home()) {
      sharing.exclusions(acls, user.getMetadata().getNamespace()).ifPresent(warnings::add);
    }
    return new UserDecision.Apply(
        principal,
        new UserState(acls, UserQuotas.of(spec.quotas()), null),
        spec.hasCredentials() && !isExternal() ? listener(spec) : null,
        refusal,
        warnings.isEmpty() ? null : String.join(" ", warnings));
  }

  private void checkCluster(KafkaUser user) {
    ClusterRef named = user.spec().cluster();
    if (named != null
        && !path(cluster)
            .equals(
                Objects.requireNonNullElse(named.namespace(), user.getMetadata().getNamespace())
                    + "/"
                    + named.name())) {
      throw new InvalidAccessException(
          "spec.cluster changed, but the user is bound to "
              + path(cluster)
              + ". Change it back, and create another KafkaUser for the other cluster.");
    }
    if (isExternal() && user.spec().authentication() == KafkaUserSpec.Authentication.MTLS) {
      throw new InvalidAccessException(
          "spec.authentication is mtls, but Castellan has no CA that an external cluster trusts. Use scram-sha-512, or get a certificate from that cluster's CA and create a user with authentication: none and its principalName.");
    }
    if (isExternal() && user.spec().listener() != null) {
      throw new InvalidAccessException(
          "spec.listener is set, but an external cluster has no spec.listeners. Remove it; the KafkaCluster's spec.external.scramListener says where users log in.");
    }
  }

  /**
   * Brokers that Castellan runs know a certificate by its common name, so a distinguished name can
   * only be a token's subject there.
   */
  private Optional<String> distinguishedNameWarning(String principal) {
    String commonName = DistinguishedNames.commonName(principal).orElse(null);
    if (commonName == null || isExternal() || !hasListener(Authentication.MTLS)) {
      return Optional.empty();
    }
    String message =
        "spec.principalName matches no certificate, since this cluster knows one by its common name. For a certificate, create the resource with principalName: %s."
            .formatted(PrintableText.quote(commonName));
    if (!hasListener(Authentication.OAUTH)) {
      throw new InvalidAccessException(message);
    }
    return Optional.of(message);
  }

  private boolean hasListener(Authentication authentication) {
    return listeners.stream().anyMatch(listener -> listener.authentication() == authentication);
  }

  private boolean isExternal() {
    return cluster.spec().external() != null;
  }

  private Optional<String> tenantRuleViolation(
      KafkaUser user, Tenancy tenancy, String principal, boolean asksForAccess) {
    if (tenancy.home()) {
      return Optional.empty();
    }
    if (asksForAccess && tenancy.overlaps()) {
      return Optional.of(
          "spec.access cannot be granted: under the cluster's tenant rule, the prefix "
              + tenancy.prefix()
              + " could also begin another namespace's names. Ask the cluster's owner to put '.' or '_' after {namespace}, and to keep it apart from the other rules' prefixes.");
    }
    return Optional.ofNullable(user.spec().principalName())
        .map(
            name ->
                "spec.principalName is only for the cluster's own namespace. Create the resource without it; its principal will be "
                    + principal
                    + ".");
  }

  private static Map<String, List<AclBinding>> grants(KafkaUserSpec spec, String principal) {
    Map<String, List<AclBinding>> byField = new LinkedHashMap<>();
    for (Grant grant : Objects.requireNonNullElse(spec.access(), List.<Grant>of())) {
      String field = "spec.access[" + byField.size() + "]";
      byField.put(field, UserAcls.of(field, grant, principal));
    }
    return byField;
  }

  private ClientListener listener(KafkaUserSpec spec) {
    boolean mtls = spec.authentication() == KafkaUserSpec.Authentication.MTLS;
    return listeners.stream()
        .filter(
            listener ->
                listener.authentication()
                        == (mtls ? Authentication.MTLS : Authentication.SCRAM_SHA_512)
                    && (spec.listener() == null || listener.name().equals(spec.listener())))
        .findFirst()
        .orElseThrow(
            () ->
                new InvalidAccessException(
                    "spec.authentication is %s, but the KafkaCluster %s has no such listener%s. Add one to its spec.listeners, or change this user."
                        .formatted(
                            mtls ? "mtls" : "scram-sha-512",
                            path(cluster),
                            spec.listener() == null ? "" : " by the name in spec.listener")));
  }

  private static String path(HasMetadata resource) {
    return resource.getMetadata().getNamespace() + "/" + resource.getMetadata().getName();
  }
}
