package dev.castellan.broker.guard;

import static org.apache.kafka.server.authorizer.AuthorizationResult.DENIED;

import dev.castellan.broker.guard.GuardPrincipal.Role;
import dev.castellan.core.marker.Marker.User;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.marker.TopicNamespace;
import dev.castellan.core.text.PrintableText;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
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

  private final AclAuthorizer acls;
  private final MarkerAcls markers;
  private final ClientRequestRules next;
  private final Set<String> logged = ConcurrentHashMap.newKeySet();
  private volatile Instant loggedUntil = Instant.MIN;

  /**
   * @param next decides the actions that are not denied here
   */
  UserRules(AclAuthorizer acls, MarkerAcls markers, ClientRequestRules next) {
    this.acls = acls;
    this.markers = markers;
    this.next = next;
  }

  List<AuthorizationResult> decide(
      AuthorizableRequestContext request, Role role, List<Action> actions) {
    KafkaPrincipal principal = request.principal();
    if (GuardPrincipal.isRevoked(principal)) {
      logRevoked(request);
      return actions.stream().map(action -> deny(request, action)).toList();
    }
    MarkerSet current = markers.current();
    User user = acls.deniesByDefault() ? current.user(principal.getName()) : null;
    if (user == null || user.isRevoked() || !anyInOtherNamespace(actions, user, current)) {
      return next.decide(request, role, actions);
    }
    // The markers may change meanwhile, so each action is tested once.
    Set<Action> denied =
        actions.stream()
            .filter(action -> isInOtherNamespace(action, user, current))
            .collect(Collectors.toSet());
    List<Action> others = actions.stream().filter(action -> !denied.contains(action)).toList();
    Iterator<AuthorizationResult> rest = next.decide(request, role, others).iterator();
    return actions.stream()
        .map(action -> denied.contains(action) ? deny(request, action) : rest.next())
        .toList();
  }

  /** Runs for every produce and fetch of a user, so it uses no stream and no iterator. */
  private static boolean anyInOtherNamespace(List<Action> actions, User user, MarkerSet current) {
    for (int i = 0; i < actions.size(); i++) {
      if (isInOtherNamespace(actions.get(i), user, current)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Whether the action is on a topic within a tenant's prefix that another namespace has and does
   * not share.
   */
  static boolean isInOtherNamespace(Action action, User tenant, MarkerSet current) {
    ResourcePattern resource = action.resourcePattern();
    if (resource.resourceType() != ResourceType.TOPIC
        || tenant.prefix() == null
        || !resource.name().startsWith(tenant.prefix())) {
      return false;
    }
    TopicNamespace owner = TopicNamespace.of(resource.name(), current);
    return owner != null && !owner.allows(tenant.namespace(), action.operation().name());
  }

  private AuthorizationResult deny(AuthorizableRequestContext request, Action action) {
    next.noteDenied(request, action);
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
          "Denying every request of {} (client {} at {}): {}",
          PrintableText.of(client.principal()),
          PrintableText.of(client.clientId()),
          client.address(),
          GuardPrincipal.whyRevoked(request.principal()));
    }
  }
}
