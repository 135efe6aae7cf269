package dev.castellan.e2e.harness;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseSpec;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Optional;

/** Which of the operator's pods holds the lease. */
public final class OperatorLease {
  private OperatorLease() {}

  public static LeaseSpec lease() {
    return Kubernetes.get(Lease.class, Castellan.NAMESPACE, "castellan").getSpec();
  }

  /** Waits for a ready pod that is renewing the lease. */
  public static Pod leader() {
    return leaderAmong(1);
  }

  /** Also waits for a second pod that could take over. */
  public static Pod leaderWithStandby() {
    return leaderAmong(2);
  }

  public static void awaitSuccessor(Pod old) {
    Wait.until("another leader").until(() -> !holds(old, lease()));
  }

  private static Pod leaderAmong(int pods) {
    return Wait.until("a leader among " + pods + " ready pods")
        .until(
            () -> {
              List<Pod> ready =
                  Castellan.pods().stream()
                      .filter(pod -> Readiness.isPodReady(pod) && !pod.isMarkedForDeletion())
                      .toList();
              LeaseSpec lease = lease();
              boolean renewed = lease.getRenewTime().isAfter(ZonedDateTime.now().minusSeconds(5));
              return ready.stream()
                  .filter(pod -> renewed && ready.size() >= pods && holds(pod, lease))
                  .findFirst();
            },
            Optional::isPresent)
        .orElseThrow();
  }

  private static boolean holds(Pod pod, LeaseSpec lease) {
    return lease.getHolderIdentity().startsWith(pod.getMetadata().getName());
  }
}
