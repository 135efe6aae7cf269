package dev.castellan.core.access;

import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.settings.InvalidValueException;
import dev.castellan.core.settings.Sizes;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.tenant.TopicSharing;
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
import java.util.regex.Pattern;
import org.apache.kafka.common.acl.AclBinding;
import org.jspecify.annotations.Nullable;

/**
 * Decides over all the KafkaUsers of one cluster at once, since they compete for principals.
 *
 * <p>A resource holds its principal once its status says so, and nothing is written to Kafka before
 * that. Status, unlike an annotation, is not the author's to write.
 */
public final class UserPlanner {
  private static final Pattern PRINCIPAL = Pattern.compile("[a-zA-Z0-9][a-zA-Z0-9._@-]*");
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

  /**
   * @param tenancies by namespace; empty for one that the cluster does not admit
   */
  public UserPlanner(
      KafkaCluster cluster, Function<String, Optional<Tenancy>> tenancies, TopicSharing sharing) {
    this.cluster = cluster;
    listeners = ClientAccess.listenersForUsers(cluster);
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
      String message =
          "spec.tenants of the KafkaCluster %s does not admit the namespace %s. Ask the cluster's owner for a rule that selects it."
              .formatted(path(cluster), namespace);
      return holds
          ? new UserDecision.Revoke(principal, message)
          : new UserDecision.Refuse(Reason.NOT_ALLOWED, message);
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
          String why = sharing.refusal(grant.getKey(), refused, namespace, tenancy);
          boolean exists =
              holds || sharing.isRecordedFor(principal, namespace, user.getMetadata().getName());
          if (!exists || TopicSharing.topicOf(refused.get(0)).isEmpty()) {
            return new UserDecision.Refuse(Reason.NOT_ALLOWED, why);
          }
          refusal = Objects.requireNonNullElse(refusal, why);
        }
      }
      checkCluster(user);
      checkIdentity(user.spec(), principal);
      UserDecision apply =
          new UserDecision.Apply(
              principal,
              new UserState(acls, quotas(user.spec()), null),
              listener(user.spec()),
              refusal,
              tenancy.home() ? null : sharing.exclusions(acls, namespace).orElse(null));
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
    if (cluster.spec().external() != null) {
      throw new InvalidAccessException(
          "spec.cluster is external, and users are kept only on clusters that Castellan runs. Create this user with that Kafka's own tools.");
    }
  }

  private static void checkIdentity(KafkaUserSpec spec, String principal) {
    if (!PRINCIPAL.matcher(principal).matches()) {
      throw new InvalidAccessException(
          "spec.principalName must start with a letter or digit, and hold only those, '.', '_', '@' and '-'. For a certificate, give its common name without CN=.");
    }
    if (spec.passwordSecret() != null
        && spec.authentication() == KafkaUserSpec.Authentication.MTLS) {
      throw new InvalidAccessException(
          "spec.passwordSecret is set, but an mtls user has no password. Remove it, or set authentication to scram-sha-512.");
    }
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

  private static Map<String, Double> quotas(KafkaUserSpec spec) {
    Map<String, Double> quotas = new HashMap<>();
    if (spec.quotas() != null) {
      putQuota(quotas, UserState.PRODUCE_RATE, spec.quotas().produceRate());
      putQuota(quotas, UserState.CONSUME_RATE, spec.quotas().consumeRate());
    }
    return quotas;
  }

  private static void putQuota(Map<String, Double> quotas, String quota, @Nullable String typed) {
    if (typed == null) {
      return;
    }
    String field = "spec.quotas." + UserState.QUOTA_FIELDS.get(quota);
    try {
      long rate = Sizes.parse(typed);
      if (rate == 0) {
        throw new InvalidAccessException(
            field + " is 0, which Kafka refuses. Give a rate, or remove it for no limit.");
      }
      quotas.put(quota, (double) rate);
    } catch (InvalidValueException unreadable) {
      throw new InvalidAccessException(field + ": " + unreadable.getMessage());
    }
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
