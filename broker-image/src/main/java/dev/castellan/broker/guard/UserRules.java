package dev.castellan.broker.guard;

import static org.apache.kafka.server.authorizer.AuthorizationResult.DENIED;

import dev.castellan.core.marker.Marker.User;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.marker.TopicNamespace;
import dev.castellan.core.text.PrintableText;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.metadata.authorizer.StandardAuthorizer;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.apache.kafka.server.authorizer.AuthorizationResult;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a client is denied before its ACLs are asked: everything once its credential is revoked, and
 * to a tenant the topics of other namespaces that lie within its prefix. A topic's owner marker is
 * written before the topic is created, so a grant on the prefix never reaches it.
 */
final class UserRules {
  private static final Logger LOG = LoggerFactory.getLogger(Guard.class);
  private static final Duration LOG_INTERVAL = Duration.ofMinutes(1);
  private static final int LOGGED_PER_INTERVAL = 100;

  private final MarkerAcls markers;
  private final DeniedRequestLog denied;
  private final boolean aclsEnforced;
  private final Set<String> superUsers;
  private final Set<String> logged = ConcurrentHashMap.newKeySet();
  private volatile Instant loggedUntil = Instant.MIN;

  UserRules(Map<String, ?> settings, MarkerAcls markers, DeniedRequestLog denied) {
    this.markers = markers;
    this.denied = denied;
    Object open = settings.get(StandardAuthorizer.ALLOW_EVERYONE_IF_NO_ACL_IS_FOUND_CONFIG);
    aclsEnforced = !Boolean.parseBoolean(String.valueOf(open).trim());
    superUsers =
        Arrays.stream(
                String.valueOf(settings.get(StandardAuthorizer.SUPER_USERS_CONFIG)).split(";"))
            .map(String::trim)
            .collect(Collectors.toSet());
  }

  /**
   * @param others decides the actions that are not denied here
   */
  List<AuthorizationResult> decide(
      AuthorizableRequestContext request,
      List<Action> actions,
      Function<List<Action>, List<AuthorizationResult>> others) {
    KafkaPrincipal principal = request.principal();
    if (GuardPrincipal.isRevoked(principal)) {
      logRevoked(request);
      return actions.stream().map(action -> deny(request, action)).toList();
    }
    MarkerSet current = markers.current();
    User user = aclsEnforced ? current.user(principal.getName()) : null;
    if (user == null || user.prefix() == null || user.isRevoked()) {
      return others.apply(actions);
    }
    Set<Action> foreign =
        actions.stream()
            .filter(action -> isAnothers(AclPermission.of(action), user, current))
            .collect(Collectors.toSet());
    if (foreign.isEmpty() || superUsers.contains(principal.toString())) {
      return others.apply(actions);
    }
    Iterator<AuthorizationResult> rest =
        others.apply(actions.stream().filter(Predicate.not(foreign::contains)).toList()).iterator();
    return actions.stream()
        .map(action -> foreign.contains(action) ? deny(request, action) : rest.next())
        .toList();
  }

  /** Whether the permission is on a topic within a tenant's prefix that another namespace has. */
  static boolean isAnothers(AclPermission permission, User tenant, MarkerSet current) {
    if (permission.type() != ResourceType.TOPIC
        || tenant.prefix() == null
        || !permission.name().startsWith(tenant.prefix())) {
      return false;
    }
    TopicNamespace owner = TopicNamespace.of(permission.name(), current);
    return owner != null && !owner.allows(tenant.namespace(), permission.operation().name());
  }

  private AuthorizationResult deny(AuthorizableRequestContext request, Action action) {
    boolean closed =
        action.resourcePattern().resourceType() == ResourceType.TOPIC
            && markers.current().closed(action.resourcePattern().name()) != null;
    if (!closed) {
      denied.note(request, action);
    }
    return DENIED;
  }

  private void logRevoked(AuthorizableRequestContext request) {
    Instant now = Instant.now();
    if (now.isAfter(loggedUntil)) {
      loggedUntil = now.plus(LOG_INTERVAL);
      logged.clear();
    }
    if (logged.size() < LOGGED_PER_INTERVAL && logged.add(request.principal().getName())) {
      ClientIdentity client = ClientIdentity.of(request);
      LOG.warn(
          "Denying every request of {} (client {} at {}): the certificate or password that it logged in with is revoked. Give it the present Secret of a KafkaUser.",
          PrintableText.of(client.principal()),
          PrintableText.of(client.clientId()),
          client.address());
    }
  }
}
