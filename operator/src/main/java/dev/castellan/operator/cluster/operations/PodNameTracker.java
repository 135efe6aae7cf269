package dev.castellan.operator.cluster.operations;

import dev.castellan.core.workload.PodDiagnosis;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.operator.workload.MergePatches;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodIP;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells which of one cluster's pods the other nodes may not reach by name. DNS has several caches,
 * so a right answer counts only once the address is older than any of them may be. That age runs on
 * this process's monotonic clock from when it first saw the address, never from a timestamp.
 */
public final class PodNameTracker {
  /** Spares the next operator the wait. It holds the pod's uid and the address. */
  static final String RESOLVED = "castellan.dev/resolved-address";

  private static final Logger LOG = LoggerFactory.getLogger(PodNameTracker.class);

  /** The launcher's networkaddress.cache.ttl. It caches no failed lookup. */
  private static final Duration JVM_CACHE = Duration.ofSeconds(3);

  /** Looks a name up in DNS. */
  @FunctionalInterface
  public interface NameResolver {
    InetAddress[] resolve(String host) throws UnknownHostException;
  }

  private enum Stage {
    /** Caches may hold an earlier answer. */
    NEW,
    /** The answer was wrong although no cache should have held it any more. */
    WRONG,
    RESOLVED
  }

  private record Address(String id, long since, Stage stage) {}

  private final KubernetesClient client;
  private final Duration cached;
  private final NameResolver resolver;
  private final LongSupplier nanoTime;
  private final Map<String, Address> byPod = new HashMap<>();

  public PodNameTracker(
      KubernetesClient client, Duration dnsCache, NameResolver resolver, LongSupplier nanoTime) {
    this.client = client;
    this.cached = dnsCache.plus(JVM_CACHE);
    this.resolver = resolver;
    this.nanoTime = nanoTime;
  }

  /**
   * The cause for each ready pod that may not be reached, by pod name.
   *
   * @param afresh whether to look up again the names that were right before
   */
  Map<String, String> staleNames(ClusterNames names, Map<String, Pod> pods, boolean afresh) {
    byPod.keySet().retainAll(pods.keySet());
    Map<String, String> stale = new HashMap<>();
    // Nobody calls a lone node, but its address ages all the same.
    boolean alone = pods.size() == 1;
    pods.forEach(
        (name, pod) -> {
          Address address = track(pod);
          if (!alone && new PodDiagnosis(pod).ready()) {
            address = check(pod, names.podHost(name), address, afresh);
            cause(pod, names.podHost(name), address).ifPresent(cause -> stale.put(name, cause));
          }
          byPod.put(name, address);
        });
    return stale;
  }

  /** A new pod's name was missing for a while even if it got the same address again. */
  private Address track(Pod pod) {
    String id = pod.getMetadata().getUid() + "/" + String.join(",", addresses(pod));
    Address known = byPod.get(pod.getMetadata().getName());
    if (known != null && known.id().equals(id)) {
      return known;
    }
    boolean recorded = known == null && id.equals(Annotations.get(pod, RESOLVED));
    return new Address(id, nanoTime.getAsLong(), recorded ? Stage.RESOLVED : Stage.NEW);
  }

  private Address check(Pod pod, String host, Address address, boolean afresh) {
    boolean due =
        switch (address.stage()) {
          case NEW -> nanoTime.getAsLong() - address.since() >= cached.toNanos();
          case WRONG -> true;
          case RESOLVED -> afresh;
        };
    if (!due) {
      return address;
    }
    Stage stage;
    if (!resolves(host, addresses(pod))) {
      stage = Stage.WRONG;
    } else {
      // The record may have changed only now, so the other caches get their full time.
      stage = address.stage() == Stage.WRONG ? Stage.NEW : Stage.RESOLVED;
    }
    if ((stage == Stage.RESOLVED) != (address.stage() == Stage.RESOLVED)) {
      record(pod, stage == Stage.RESOLVED ? address.id() : "");
    }
    return new Address(address.id(), nanoTime.getAsLong(), stage);
  }

  private boolean resolves(String host, List<String> addresses) {
    try {
      List<InetAddress> own = new ArrayList<>();
      for (String literal : addresses) {
        own.add(InetAddress.getByName(literal));
      }
      return !own.isEmpty() && own.containsAll(List.of(resolver.resolve(host)));
    } catch (UnknownHostException missing) {
      return false;
    }
  }

  private void record(Pod pod, String value) {
    try {
      MergePatches.annotate(client, pod, Map.of(RESOLVED, value));
    } catch (KubernetesClientException failure) {
      LOG.debug(
          "Cannot annotate {}; the next operator waits for its name again",
          pod.getMetadata().getName(),
          failure);
    }
  }

  private Optional<String> cause(Pod pod, String host, Address address) {
    String name = pod.getMetadata().getName();
    return switch (address.stage()) {
      case NEW ->
          Optional.of(
              "DNS caches may hold an old address of pod %s for up to %d s"
                  .formatted(name, cached.toSeconds()));
      case WRONG ->
          Optional.of(
              "the name %s does not resolve to the pod's address %s; check the cluster's DNS"
                  .formatted(host, String.join(" or ", addresses(pod))));
      case RESOLVED -> Optional.empty();
    };
  }

  /** One per IP family. The API server fills the list from podIP. */
  private static List<String> addresses(Pod pod) {
    return pod.getStatus() == null
        ? List.of()
        : pod.getStatus().getPodIPs().stream().map(PodIP::getIp).toList();
  }
}
