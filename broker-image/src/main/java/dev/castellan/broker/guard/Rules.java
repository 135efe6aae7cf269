package dev.castellan.broker.guard;

import static org.apache.kafka.server.authorizer.AuthorizationResult.ALLOWED;
import static org.apache.kafka.server.authorizer.AuthorizationResult.DENIED;

import dev.castellan.broker.guard.GuardPrincipal.Role;
import dev.castellan.core.marker.ClientText;
import dev.castellan.core.marker.Marker.Owner;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.Resource;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.apache.kafka.server.authorizer.AuthorizationResult;

/**
 * What anyone but the operator may do. This runs for every produce and fetch, and on the
 * controller's event thread: it takes no lock on those paths, and never blocks.
 */
final class Rules {
  private static final ResourcePattern CLUSTER =
      new ResourcePattern(ResourceType.CLUSTER, Resource.CLUSTER_NAME, PatternType.LITERAL);

  private final Grants grants;
  private final MarkerAcls markers;
  private final Tombstones tombstones;
  private final NodeWatch watch;

  Rules(Grants grants, MarkerAcls markers, Tombstones tombstones, NodeWatch watch) {
    this.grants = grants;
    this.markers = markers;
    this.tombstones = tombstones;
    this.watch = watch;
  }

  List<AuthorizationResult> decide(
      AuthorizableRequestContext request, Role role, List<Action> actions) {
    int type = request.requestType();
    if (type == ApiKeys.DELETE_TOPICS.id) {
      return decideDeletion(request, role, actions);
    }
    if (type == ApiKeys.CREATE_TOPICS.id && GuardPrincipal.isAutoCreating(request.principal())) {
      return decideAutoCreation(request, role, actions);
    }
    List<AuthorizationResult> granted = grants.decide(request, role, actions);
    List<AuthorizationResult> results = granted;
    for (int i = 0; i < actions.size(); i++) {
      if (granted.get(i) == ALLOWED && !admit(request, role, actions.get(i))) {
        if (results == granted) {
          results = new ArrayList<>(granted);
        }
        results.set(i, DENIED);
      }
    }
    return results;
  }

  private boolean admit(AuthorizableRequestContext request, Role role, Action action) {
    int type = request.requestType();
    AclOperation operation = action.operation();
    if (operation == AclOperation.CREATE && type == ApiKeys.METADATA.id) {
      // Refused here, a consumer would throw on every poll. The controller refuses it quietly.
      GuardPrincipal.markAutoCreating(request.principal());
      return true;
    }
    if (!isTopic(action)) {
      // With no ACLs, a client could otherwise read a closed topic by posing as a follower.
      return role == Role.NODE || operation != AclOperation.CLUSTER_ACTION;
    }
    String topic = action.resourcePattern().name();
    if (markers.current().closed(topic) != null) {
      // Kafka clears logIfDenied when it filters a list. A closed topic drops out of lists, or
      // consumers that subscribe by pattern would fail until it is purged.
      return (operation == AclOperation.DESCRIBE && action.logIfDenied())
          || operation == AclOperation.DESCRIBE_CONFIGS;
    }
    if (type == ApiKeys.PRODUCE.id) {
      watch.use().note(topic, request, true);
    } else if (type == ApiKeys.FETCH.id || type == ApiKeys.SHARE_FETCH.id) {
      watch.use().note(topic, request, false);
    } else if (type == ApiKeys.INCREMENTAL_ALTER_CONFIGS.id || type == ApiKeys.ALTER_CONFIGS.id) {
      watch.alterations().note(topic);
    } else if (type == ApiKeys.DELETE_RECORDS.id) {
      Owner owner = markers.current().owner(topic);
      if (owner != null && owner.protect()) {
        watch.refusals().deletion("records of topic", topic, request, isProtected(owner));
        return false;
      }
    }
    return true;
  }

  private List<AuthorizationResult> decideAutoCreation(
      AuthorizableRequestContext request, Role role, List<Action> actions) {
    List<AuthorizationResult> results = topicByTopic(request, role, actions, AclOperation.CREATE);
    for (int i = 0; i < actions.size(); i++) {
      String topic = actions.get(i).resourcePattern().name();
      if (results.get(i) == ALLOWED
          && actions.get(i).operation() == AclOperation.CREATE
          && tombstones.covers(topic)) {
        watch.refusals().resurrection(topic, request);
        results.set(i, DENIED);
      }
    }
    return results;
  }

  private List<AuthorizationResult> decideDeletion(
      AuthorizableRequestContext request, Role role, List<Action> actions) {
    List<AuthorizationResult> results = topicByTopic(request, role, actions, AclOperation.DELETE);
    List<String> going = new ArrayList<>();
    for (int i = 0; i < actions.size(); i++) {
      if (results.get(i) == ALLOWED && actions.get(i).operation() == AclOperation.DELETE) {
        String topic = actions.get(i).resourcePattern().name();
        String objection = objectionToDeleting(topic);
        if (objection.isEmpty()) {
          going.add(topic);
        } else {
          watch.refusals().deletion("topic", topic, request, objection);
          results.set(i, DENIED);
        }
      }
    }
    tombstones.write(request, going);
    return results;
  }

  /**
   * Kafka asks about the whole cluster first, and names the topics only if that is denied. So deny
   * it, and let a grant on the cluster stand in for the grant on each topic, as Kafka would have.
   */
  private List<AuthorizationResult> topicByTopic(
      AuthorizableRequestContext request, Role role, List<Action> actions, AclOperation operation) {
    Action onCluster = new Action(operation, CLUSTER, 1, false, false);
    boolean clusterGrant = grants.decide(request, role, List.of(onCluster)).get(0) == ALLOWED;
    List<AuthorizationResult> results = new ArrayList<>();
    for (Action action : actions) {
      boolean covered =
          action.operation() == operation || action.operation() == AclOperation.DESCRIBE;
      if (!isTopic(action)) {
        results.add(DENIED);
      } else if (clusterGrant && covered) {
        results.add(ALLOWED);
      } else {
        results.addAll(grants.decide(request, role, List.of(action)));
      }
    }
    return results;
  }

  private String objectionToDeleting(String topic) {
    if (markers.current().closed(topic) != null) {
      return "it is in its grace period. Apply its KafkaTopic again to restore it.";
    }
    Owner owner = markers.current().owner(topic);
    if (owner != null && owner.protect()) {
      return isProtected(owner);
    }
    if (owner != null && markers.current().policy().protectManaged()) {
      return resource(owner) + " manages it. Delete that resource instead.";
    }
    return "";
  }

  private static String isProtected(Owner owner) {
    return resource(owner) + " has deletionPolicy: Protect.";
  }

  private static String resource(Owner owner) {
    return "KafkaTopic " + ClientText.escape(owner.namespace() + "/" + owner.name());
  }

  private static boolean isTopic(Action action) {
    return action.resourcePattern().resourceType() == ResourceType.TOPIC;
  }
}
