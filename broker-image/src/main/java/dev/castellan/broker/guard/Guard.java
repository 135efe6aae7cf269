package dev.castellan.broker.guard;

import dev.castellan.broker.guard.GuardPrincipal.Role;
import dev.castellan.core.marker.FormFields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.common.Endpoint;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.metrics.Monitorable;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.controller.Controller;
import org.apache.kafka.metadata.authorizer.AclMutator;
import org.apache.kafka.metadata.authorizer.ClusterMetadataAuthorizer;
import org.apache.kafka.metadata.authorizer.StandardAcl;
import org.apache.kafka.metadata.authorizer.StandardAuthorizer;
import org.apache.kafka.server.authorizer.AclCreateResult;
import org.apache.kafka.server.authorizer.AclDeleteResult;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.apache.kafka.server.authorizer.AuthorizationResult;
import org.apache.kafka.server.authorizer.AuthorizerServerInfo;
import org.jspecify.annotations.Nullable;

/**
 * Kafka's StandardAuthorizer, with Castellan's rules laid over it. The rules only take away: a
 * client never gets what the ACLs ({@link AclAuthorizer}) refuse it.
 *
 * <p>Kafka makes one instance for a node's broker and another for its controller.
 */
public final class Guard implements ClusterMetadataAuthorizer, Monitorable {
  private final StandardAuthorizer standard = new StandardAuthorizer();
  private final MarkerAcls markers = new MarkerAcls();
  private final AclAuthorizer grants = new AclAuthorizer(standard, markers);
  private final ClientAclWriter aclWrites = new ClientAclWriter(standard, grants);
  private Map<String, ?> settings = Map.of();
  private @Nullable TombstoneEnforcer tombstones;
  private @Nullable SharedGuardState node;
  private @Nullable ClientRequestRules rules;
  private @Nullable UserRules userRules;

  @Override
  public void configure(Map<String, ?> settings) {
    this.settings = settings;
    grants.configure(settings);
    SharedGuardState shared = SharedGuardState.acquire(settings, markers);
    node = shared;
    tombstones = new TombstoneEnforcer(markers, standard, shared::noteTombstonesWritten);
    rules = new ClientRequestRules(grants, markers, tombstones, shared);
    userRules = new UserRules(grants, markers, rules);
  }

  @Override
  public void withPluginMetrics(PluginMetrics metrics) {
    standard.withPluginMetrics(metrics);
  }

  @Override
  public Map<Endpoint, ? extends CompletionStage<Void>> start(AuthorizerServerInfo server) {
    Objects.requireNonNull(node).start(server.endpoints(), markers);
    return standard.start(server);
  }

  /** Adds a report to those that the operator can read on the guard's port. */
  public void serve(String path, Function<FormFields, String> report) {
    Objects.requireNonNull(node).port.add(path, report);
  }

  @Override
  public List<AuthorizationResult> authorize(
      AuthorizableRequestContext request, List<Action> actions) {
    Role role = GuardPrincipal.roleOf(request.principal());
    if (role == Role.OPERATOR) {
      Objects.requireNonNull(rules).noteOperator(request, actions);
      return Collections.nCopies(actions.size(), AuthorizationResult.ALLOWED);
    }
    if (BackupRules.applyTo(role)) {
      return BackupRules.decide(role, actions, markers.current());
    }
    return Objects.requireNonNull(userRules).decide(request, role, actions);
  }

  @Override
  public AuthorizationResult authorizeByResourceType(
      AuthorizableRequestContext request, AclOperation operation, ResourceType type) {
    if (GuardPrincipal.isRevoked(request.principal())) {
      return AuthorizationResult.DENIED;
    }
    Role role = GuardPrincipal.roleOf(request.principal());
    if (role == Role.BACKUP) {
      return AuthorizationResult.DENIED;
    }
    return role == Role.CLIENT
        ? standard.authorizeByResourceType(request, operation, type)
        : AuthorizationResult.ALLOWED;
  }

  @Override
  public List<? extends CompletionStage<AclCreateResult>> createAcls(
      AuthorizableRequestContext request, List<AclBinding> bindings) {
    if (GuardPrincipal.roleOf(request.principal()) == Role.OPERATOR) {
      Objects.requireNonNull(tombstones).expect(bindings);
      return standard.createAcls(request, bindings);
    }
    return aclWrites.createExceptMarkers(request, bindings);
  }

  @Override
  public List<? extends CompletionStage<AclDeleteResult>> deleteAcls(
      AuthorizableRequestContext request, List<AclBindingFilter> filters) {
    if (GuardPrincipal.roleOf(request.principal()) == Role.OPERATOR
        && filters.stream().allMatch(MarkerAcls::namesMarker)) {
      TombstoneEnforcer known = Objects.requireNonNull(tombstones);
      known.forgetOldRemovals();
      return MarkerRemoval.remove(filters, merged -> standard.deleteAcls(request, merged)).stream()
          .map(removal -> removal.thenApply(known::noteRemoved))
          .toList();
    }
    return aclWrites.deleteExceptMarkers(request, filters);
  }

  /** Markers are listed only for a filter on their resource type, so tools do not copy them. */
  @Override
  public Iterable<AclBinding> acls(AclBindingFilter filter) {
    List<AclBinding> found = new ArrayList<>(grants.matching(filter));
    if (filter.patternFilter().resourceType() == MarkerAcls.TYPE) {
      found.addAll(markers.matching(filter));
    }
    return found;
  }

  @Override
  public int aclCount() {
    return grants.count();
  }

  // Markers stay out of the StandardAuthorizer, whose every decision would search through them.
  @Override
  public void addAcl(Uuid id, StandardAcl acl) {
    if (MarkerAcls.isMarker(acl)) {
      markers.add(id, acl);
    } else {
      grants.add(id, acl);
    }
  }

  @Override
  public void removeAcl(Uuid id) {
    if (!markers.remove(id)) {
      grants.remove(id);
    }
  }

  @Override
  public void loadSnapshot(Map<Uuid, StandardAcl> acls) {
    Map<Boolean, Map<Uuid, StandardAcl>> isMarker =
        acls.entrySet().stream()
            .collect(
                Collectors.partitioningBy(
                    acl -> MarkerAcls.isMarker(acl.getValue()),
                    Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    markers.load(isMarker.getOrDefault(true, Map.of()));
    grants.load(isMarker.getOrDefault(false, Map.of()));
  }

  @Override
  public void completeInitialLoad() {
    grants.completeInitialLoad();
  }

  @Override
  public void completeInitialLoad(Exception failure) {
    standard.completeInitialLoad(failure);
  }

  @Override
  public void setAclMutator(AclMutator mutator) {
    standard.setAclMutator(mutator);
    // Kafka gives only a controller's guard one.
    if (mutator instanceof Controller controller) {
      SharedGuardState shared = Objects.requireNonNull(node);
      AlterationRules alterations =
          new AlterationRules(controller, markers, settings, shared.changeRefusals);
      shared.validateAlterationsWith(alterations);
      Objects.requireNonNull(rules).announceAlterationsTo(alterations);
    }
  }

  @Override
  public AclMutator aclMutatorOrException() {
    return standard.aclMutatorOrException();
  }

  @Override
  public void close() throws IOException {

    SharedGuardState shared = node;
    node = null;
    if (shared != null) {
      shared.release();
    }
    standard.close();
  }
}
