package dev.castellan.broker.guard;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.server.authorizer.AclDeleteResult;
import org.apache.kafka.server.authorizer.AclDeleteResult.AclBindingDeleteResult;

/**
 * Removes many markers at the cost of one. Kafka's controller looks through all ACLs for each
 * filter, and does nothing else meanwhile, so filters that each name one marker reach it as one.
 * Without this, the batch benchmark's deletions take up to 14% longer (docs/performance.md).
 */
final class MarkerRemoval {
  /** Kafka's own removal, with one result for each filter. */
  interface Kafka {
    List<? extends CompletionStage<AclDeleteResult>> deleteAcls(List<AclBindingFilter> filters);
  }

  private MarkerRemoval() {}

  /** Gives the results that Kafka would give for the same filters. */
  static List<? extends CompletionStage<AclDeleteResult>> remove(
      List<AclBindingFilter> filters, Kafka kafka) {
    if (filters.size() < 2 || !filters.stream().allMatch(MarkerRemoval::isExact)) {
      return kafka.deleteAcls(filters);
    }
    AnyOf merged = new AnyOf(filters);
    CompletionStage<Function<AclBindingFilter, CompletionStage<AclDeleteResult>>> outcome =
        kafka.deleteAcls(List.of(merged)).get(0).thenApply(all -> split(all, merged.asked, kafka));
    return filters.stream().map(filter -> outcome.thenCompose(of -> of.apply(filter))).toList();
  }

  private static boolean isExact(AclBindingFilter filter) {
    return filter.matchesAtMostOne() && filter.patternFilter().patternType() == PatternType.LITERAL;
  }

  private static Function<AclBindingFilter, CompletionStage<AclDeleteResult>> split(
      AclDeleteResult all, boolean asked, Kafka kafka) {
    if (all.exception().isPresent()) {
      return filter -> CompletableFuture.completedFuture(all);
    }
    Map<AclBindingFilter, List<AclBindingDeleteResult>> removed =
        all.aclBindingDeleteResults().stream()
            .collect(Collectors.groupingBy(one -> one.aclBinding().toFilter()));
    return filter -> {
      List<AclBindingDeleteResult> own = removed.getOrDefault(filter, List.of());
      // A Kafka that goes by a filter's fields has removed only the first.
      return own.isEmpty() && !asked
          ? kafka.deleteAcls(List.of(filter)).get(0)
          : CompletableFuture.completedFuture(new AclDeleteResult(own));
    };
  }

  /** Its fields are the first filter's, so a Kafka that reads only those never removes too much. */
  private static final class AnyOf extends AclBindingFilter {
    private final Set<AclBindingFilter> filters;
    private volatile boolean asked;

    AnyOf(List<AclBindingFilter> filters) {
      super(filters.get(0).patternFilter(), filters.get(0).entryFilter());
      this.filters = Set.copyOf(filters);
    }

    @Override
    public boolean matches(AclBinding binding) {
      asked = true;
      return filters.contains(binding.toFilter());
    }

    @Override
    public boolean matchesAtMostOne() {
      return false;
    }
  }
}
