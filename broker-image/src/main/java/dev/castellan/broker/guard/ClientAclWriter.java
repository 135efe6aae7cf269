package dev.castellan.broker.guard;

import dev.castellan.core.marker.StoredMarker;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.errors.ClusterAuthorizationException;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.metadata.authorizer.StandardAcl;
import org.apache.kafka.server.authorizer.AclCreateResult;
import org.apache.kafka.server.authorizer.AclDeleteResult;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.apache.kafka.server.authorizer.Authorizer;

/** Lets callers manage ordinary ACLs as usual, while markers stay out of their reach. */
record ClientAclWriter(Authorizer standard, AclAuthorizer acls) {
  private static final String REFUSAL =
      "Delegation token ACLs named "
          + StoredMarker.NAME_PREFIX
          + "* are Castellan's markers; only its operator may change them.";

  List<CompletionStage<AclCreateResult>> createExceptMarkers(
      AuthorizableRequestContext request, List<AclBinding> bindings) {
    Iterator<? extends CompletionStage<AclCreateResult>> created =
        standard
            .createAcls(request, bindings.stream().filter(b -> !isMarker(b)).toList())
            .iterator();
    List<CompletionStage<AclCreateResult>> results = new ArrayList<>();
    for (AclBinding binding : bindings) {
      results.add(
          isMarker(binding)
              ? CompletableFuture.completedFuture(
                  new AclCreateResult(new ClusterAuthorizationException(REFUSAL)))
              : created.next());
    }
    return results;
  }

  List<CompletionStage<AclDeleteResult>> deleteExceptMarkers(
      AuthorizableRequestContext request, List<AclBindingFilter> filters) {
    List<List<AclBindingFilter>> narrowed = filters.stream().map(this::withoutMarkers).toList();
    Iterator<? extends CompletionStage<AclDeleteResult>> deleted =
        standard.deleteAcls(request, narrowed.stream().flatMap(List::stream).toList()).iterator();
    List<CompletionStage<AclDeleteResult>> results = new ArrayList<>();
    for (int i = 0; i < filters.size(); i++) {
      CompletionStage<AclDeleteResult> result =
          CompletableFuture.completedFuture(
              MarkerAcls.namesMarker(filters.get(i))
                  ? new AclDeleteResult(new ClusterAuthorizationException(REFUSAL))
                  : new AclDeleteResult(List.of()));
      for (int part = 0; part < narrowed.get(i).size(); part++) {
        result = result.thenCombine(deleted.next(), ClientAclWriter::merge);
      }
      results.add(result);
    }
    return results;
  }

  /** Filters that together match what this one does, apart from markers. */
  private List<AclBindingFilter> withoutMarkers(AclBindingFilter filter) {
    ResourceType type = filter.patternFilter().resourceType();
    if (type != ResourceType.ANY && type != MarkerAcls.TYPE) {
      return List.of(filter);
    }
    List<AclBindingFilter> parts = new ArrayList<>();
    if (type == ResourceType.ANY) {
      for (ResourceType other : ResourceType.values()) {
        if (other != ResourceType.ANY && other != MarkerAcls.TYPE && !other.isUnknown()) {
          parts.add(onType(filter, other));
        }
      }
    }
    acls.matching(onType(filter, MarkerAcls.TYPE)).forEach(acl -> parts.add(acl.toFilter()));
    return parts;
  }

  private static AclBindingFilter onType(AclBindingFilter filter, ResourceType type) {
    ResourcePatternFilter pattern = filter.patternFilter();
    return new AclBindingFilter(
        new ResourcePatternFilter(type, pattern.name(), pattern.patternType()),
        filter.entryFilter());
  }

  private static AclDeleteResult merge(AclDeleteResult first, AclDeleteResult second) {
    if (first.exception().isPresent() || second.exception().isPresent()) {
      return first.exception().isPresent() ? first : second;
    }
    List<AclDeleteResult.AclBindingDeleteResult> both =
        new ArrayList<>(first.aclBindingDeleteResults());
    both.addAll(second.aclBindingDeleteResults());
    return new AclDeleteResult(both);
  }

  private static boolean isMarker(AclBinding binding) {
    return MarkerAcls.isMarker(StandardAcl.fromAclBinding(binding));
  }
}
