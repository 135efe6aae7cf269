package dev.castellan.operator.kafka.reassignment;

import dev.castellan.operator.kafka.reassignment.ReassignmentService.Request;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a cluster's topics and its operations ask of its reassignment controller, at one moment. */
record ReassignmentRequests(Map<String, Request> requests, Set<String> pinned, Spread spread) {
  /** The part that concerns the whole cluster. */
  record Spread(
      Set<Integer> leaving, @Nullable String rebalance, Map<String, Integer> internalFactors) {
    static final Spread NONE = new Spread(Set.of(), null, Map.of());
  }

  boolean isEmpty() {
    return requests.isEmpty() && spread.equals(Spread.NONE);
  }
}
