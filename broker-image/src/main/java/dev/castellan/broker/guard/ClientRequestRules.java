package dev.castellan.broker.guard;

import static org.apache.kafka.server.authorizer.AuthorizationResult.ALLOWED;
import static org.apache.kafka.server.authorizer.AuthorizationResult.DENIED;

import dev.castellan.broker.guard.GuardPrincipal.Role;
import dev.castellan.core.marker.Marker.Closed;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.internals.Topic;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.Resource;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.apache.kafka.server.authorizer.AuthorizationResult;
import org.jspecify.annotations.Nullable;

/**
 * What anyone but the operator may do. This runs for every produce and fetch, and on the
 * controller's event thread: it takes no lock on those paths, and never blocks.
 */
final class ClientRequestRules {
  private static final ResourcePattern CLUSTER =
      new ResourcePattern(ResourceType.CLUSTER, Resource.CLUSTER_NAME, PatternType.LITERAL);

  private final AclAuthorizer acls;
  private final MarkerAcls markers;
  private final TombstoneEnforcer tombstones;
  private final SharedGuardState node;

  /** Null in a broker's guard, which only checks an alteration before it forwards it. */
  private volatile @Nullable AlterationRules alterations;

  ClientRequestRules(
      AclAuthorizer acls, MarkerAcls markers, TombstoneEnforcer tombstones, SharedGuardState node) {
    this.acls = acls;
    this.markers = markers;
    this.tombstones = tombstones;
    this.node = node;
    node.readAclsFrom(acls);
  }

  void announceAlterationsTo(AlterationRules rules) {
    alterations = rules;
  }

  /** The operator may do anything, but its alterations must be told from those of clients. */
  void noteOperator(AuthorizableRequestContext request, List<Action> actions) {
    if (altersSettings(request.requestType())) {
      actions.stream()
          .filter(ClientRequestRules::altersBrokers)
          .forEach(action -> announceBrokers(request));
    }
  }

  List<AuthorizationResult> decide(
      AuthorizableRequestContext request, Role role, List<Action> actions) {
    List<AuthorizationResult> results = decideByType(request, role, actions);
    if (role == Role.CLIENT) {
      node.clients.note(request, acls.isOpen() ? allowed(actions, results) : List.of());
    }
    return results;
  }

  private static List<Action> allowed(List<Action> actions, List<AuthorizationResult> results) {
    return results.contains(DENIED)
        ? IntStream.range(0, actions.size())
            .filter(i -> results.get(i) == ALLOWED)
            .mapToObj(actions::get)
            .toList()
        : actions;
  }

  private List<AuthorizationResult> decideByType(
      AuthorizableRequestContext request, Role role, List<Action> actions) {
    int type = request.requestType();
    if (type == ApiKeys.DELETE_TOPICS.id) {
      return decideDeletion(request, role, actions);
    }
    if (type == ApiKeys.CREATE_TOPICS.id) {
      return decideCreation(request, role, actions);
    }
    List<AuthorizationResult> granted = acls.decide(request, role, actions);
    List<AuthorizationResult> results = granted;
    for (int i = 0; i < actions.size(); i++) {
      Action action = actions.get(i);
      if (granted.get(i) != ALLOWED) {
        noteDenied(request, action);
      } else if (!admit(request, role, action)) {
        if (results == granted) {
          results = new ArrayList<>(granted);
        }
        results.set(i, DENIED);
      }
    }
    return results;
  }

  /** A client that is denied a closed topic does not count as using it. */
  void noteDenied(AuthorizableRequestContext request, Action action) {
    if (!isTopic(action) || !markers.current().isClosedToClients(action.resourcePattern().name())) {
      node.denied.note(request, action);
    }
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
      return admitBeyondTopics(request, role, action);
    }
    String topic = action.resourcePattern().name();
    DestructiveRequest change = changeBy(request);
    if (change != null && refuses(change, topic, request)) {
      return false;
    }
    if (markers.current().isClosedToClients(topic)) {
      if (altersSettings(type)) {
        return !refuses(DestructiveRequest.ALTER_SETTINGS, topic, request);
      }
      // Kafka clears logIfDenied when it filters a list. A closed topic drops out of lists, or
      // consumers that subscribe by pattern would fail until it is purged.
      return (operation == AclOperation.DESCRIBE && action.logIfDenied())
          || operation == AclOperation.DESCRIBE_CONFIGS;
    }
    if (type == ApiKeys.PRODUCE.id) {
      node.use.note(topic, request, true);
    } else if (type == ApiKeys.FETCH.id || type == ApiKeys.SHARE_FETCH.id) {
      node.use.note(topic, request, false);
    } else if (altersSettings(type)) {
      announceTopic(request, topic);
    }
    return true;
  }

  /** The change that the request's type alone gives away, if any. */
  private static @Nullable DestructiveRequest changeBy(AuthorizableRequestContext request) {
    int type = request.requestType();
    if (type == ApiKeys.PRODUCE.id) {
      return "__admin_client".equals(request.clientId()) ? DestructiveRequest.PRODUCE : null;
    }
    if (type == ApiKeys.DELETE_RECORDS.id) {
      return DestructiveRequest.DELETE_RECORDS;
    }
    if (type == ApiKeys.ALTER_CONFIGS.id) {
      return DestructiveRequest.REPLACE_SETTINGS;
    }
    return type == ApiKeys.CREATE_PARTITIONS.id ? DestructiveRequest.ADD_PARTITIONS : null;
  }

  private void announceTopic(AuthorizableRequestContext request, String topic) {
    node.alterations.note(topic);
    AlterationRules controller = alterations;
    if (controller != null
        && DestructiveRequest.ALTER_SETTINGS.refusal(topic, markers.current()) != null) {
      controller.expectTopic(request, topic);
    }
  }

  private boolean admitBeyondTopics(AuthorizableRequestContext request, Role role, Action action) {
    if (BackupRules.isWorkersGroup(action.resourcePattern())) {
      return action.operation() == AclOperation.DESCRIBE
          || action.operation() == AclOperation.DESCRIBE_CONFIGS;
    }
    int type = request.requestType();
    if (type == ApiKeys.UNREGISTER_BROKER.id) {
      refuse(
          request,
          "unregister a broker",
          "its replicas would no longer count as in sync. Lower spec.pools[].replicas of the KafkaCluster instead.");
      return false;
    }
    if (altersSettings(type) && altersBrokers(action)) {
      if (type == ApiKeys.ALTER_CONFIGS.id) {
        refuse(request, "replace all settings of brokers", DestructiveRequest.DROPS_OMITTED);
        return false;
      }
      announceBrokers(request);
    }
    // With no ACLs, a client could otherwise read a closed topic by posing as a follower.
    return role == Role.NODE || action.operation() != AclOperation.CLUSTER_ACTION;
  }

  private void announceBrokers(AuthorizableRequestContext request) {
    AlterationRules controller = alterations;
    if (controller != null) {
      controller.expectBrokers(request);
    }
  }

  private List<AuthorizationResult> decideCreation(
      AuthorizableRequestContext request, Role role, List<Action> actions) {
    List<AuthorizationResult> results = topicByTopic(request, role, actions, AclOperation.CREATE);
    for (int i = 0; i < actions.size(); i++) {
      if (results.get(i) == ALLOWED
          && actions.get(i).operation() == AclOperation.CREATE
          && !mayCreate(request, role, actions.get(i).resourcePattern().name())) {
        results.set(i, DENIED);
      }
    }
    return results;
  }

  private boolean mayCreate(AuthorizableRequestContext request, Role role, String topic) {
    boolean automatic = GuardPrincipal.isAutoCreating(request.principal());
    if (Topic.isInternal(topic)) {
      // A broker makes these with the right settings, whoever made it do so.
      return automatic || role == Role.NODE || !refuses(DestructiveRequest.CREATE, topic, request);
    }
    if (tombstones.forbids(topic, automatic)) {
      node.creationRefusals.note(topic, request);
      return false;
    }
    Closed closed = markers.current().closed(topic);
    return (closed == null || !closed.isPlaceholder())
        && markers.current().restoring(topic) == null;
  }

  private List<AuthorizationResult> decideDeletion(
      AuthorizableRequestContext request, Role role, List<Action> actions) {
    List<AuthorizationResult> results = topicByTopic(request, role, actions, AclOperation.DELETE);
    List<String> deleted = new ArrayList<>();
    for (int i = 0; i < actions.size(); i++) {
      if (results.get(i) == ALLOWED && actions.get(i).operation() == AclOperation.DELETE) {
        String topic = actions.get(i).resourcePattern().name();
        if (refuses(DestructiveRequest.DELETE, topic, request)) {
          results.set(i, DENIED);
        } else {
          deleted.add(topic);
        }
      }
    }
    tombstones.write(request, deleted);
    return results;
  }

  /**
   * Kafka asks about the whole cluster first, and names the topics only if that is denied. So deny
   * it, and let a grant on the cluster stand in for the grant on each topic, as Kafka would have.
   */
  private List<AuthorizationResult> topicByTopic(
      AuthorizableRequestContext request, Role role, List<Action> actions, AclOperation operation) {
    Action onCluster = new Action(operation, CLUSTER, 1, false, false);
    boolean clusterGrant = acls.decide(request, role, List.of(onCluster)).get(0) == ALLOWED;
    List<AuthorizationResult> results = new ArrayList<>();
    for (Action action : actions) {
      boolean covered =
          action.operation() == operation || action.operation() == AclOperation.DESCRIBE;
      if (!isTopic(action)) {
        results.add(DENIED);
      } else if (clusterGrant && covered) {
        results.add(ALLOWED);
      } else {
        results.addAll(acls.decide(request, role, List.of(action)));
      }
    }
    return results;
  }

  private boolean refuses(
      DestructiveRequest change, String topic, AuthorizableRequestContext request) {
    String refusal = change.refusal(topic, markers.current());
    if (refusal != null) {
      refuse(request, change.of(topic), refusal);
    }
    return refusal != null;
  }

  private void refuse(AuthorizableRequestContext request, String change, String reason) {
    node.changeRefusals.note(ClientIdentity.of(request).refused(change, reason));
  }

  private static boolean altersSettings(int type) {
    return type == ApiKeys.INCREMENTAL_ALTER_CONFIGS.id || type == ApiKeys.ALTER_CONFIGS.id;
  }

  private static boolean altersBrokers(Action action) {
    return action.operation() == AclOperation.ALTER_CONFIGS
        && action.resourcePattern().resourceType() == ResourceType.CLUSTER;
  }

  private static boolean isTopic(Action action) {
    return action.resourcePattern().resourceType() == ResourceType.TOPIC;
  }
}
