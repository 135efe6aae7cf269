package dev.castellan.core.cluster;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.LimitRangeItem;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The CPU and memory that Kafka's container gets once its pod is admitted.
 *
 * @param given what the user's spec sets
 * @param limitRanges those of the namespace
 */
public record NodeResources(
    @Nullable ResourceRequirements given, List<LimitRangeItem> limitRanges) {
  private static final String MEMORY = "memory";
  private static final long GIB = 1L << 30;

  /** More heap only takes memory from the page cache, which is what Kafka lives on. */
  private static final long MAX_HEAP = 6 * GIB;

  /** Half for the heap, and the rest for the JVM itself and one of Kafka's tools. */
  private static final Quantity MIN_LIMIT = new Quantity("768Mi");

  private static final Map<String, Quantity> DEFAULT_REQUESTS =
      Map.of("cpu", new Quantity("250m"), MEMORY, new Quantity("1Gi"));

  /** Resources of the whole pod apply to a container that has none of its own. */
  public static NodeResources of(
      @Nullable PodSpec pod, Container container, List<LimitRangeItem> limitRanges) {
    ResourceRequirementsBuilder given = new ResourceRequirementsBuilder();
    Stream.of(pod == null ? null : pod.getResources(), container.getResources())
        .filter(Objects::nonNull)
        .forEach(own -> given.addToLimits(own.getLimits()).addToRequests(own.getRequests()));
    return new NodeResources(given.build(), limitRanges);
  }

  /**
   * The requests to add. Kubernetes derives one from a limit or a LimitRange, and would refuse a
   * pod whose request contradicts either.
   */
  public Map<String, Quantity> defaultRequests() {
    Map<String, Quantity> requests = new TreeMap<>(DEFAULT_REQUESTS);
    Stream.concat(
            Stream.ofNullable(given).flatMap(own -> Stream.of(own.getLimits(), own.getRequests())),
            limitRanges.stream()
                .flatMap(
                    range ->
                        Stream.of(
                            range.getDefault(),
                            range.getDefaultRequest(),
                            range.getMin(),
                            range.getMax())))
        .filter(Objects::nonNull)
        .forEach(amounts -> requests.keySet().removeAll(amounts.keySet()));
    return requests;
  }

  public Optional<Quantity> memoryLimit() {
    return own(ResourceRequirements::getLimits).or(this::defaultLimit);
  }

  /** Half the memory limit, or failing that half the user's request; 1 GiB with neither. */
  public long heapBytes() {
    return memoryLimit()
        .or(() -> own(ResourceRequirements::getRequests))
        .map(memory -> Math.min(MAX_HEAP, memory.getNumericalAmount().longValue() / 2))
        .orElse(GIB);
  }

  /** Where the JVM stops, whatever limit it finds. Without one it sees all of the Node's memory. */
  public long maxHeapBytes() {
    return memoryLimit().isPresent() ? MAX_HEAP : heapBytes();
  }

  /**
   * @throws SpecRefusedException if the pool is new and its limit is too small
   */
  public void checkFits(PoolPlan pool) {
    Quantity limit = memoryLimit().orElse(MIN_LIMIT);
    if (pool.isNew() && limit.compareTo(MIN_LIMIT) < 0) {
      boolean own = own(ResourceRequirements::getLimits).isPresent();
      throw new SpecRefusedException(
          "spec.pools[%s] gets a memory limit of %s from %s, in which Kafka risks being killed. Set the limit to at least %s; 1Gi suits a small cluster."
              .formatted(
                  pool.name(),
                  limit,
                  own ? "its resources or podTemplate" : "the namespace's LimitRange",
                  MIN_LIMIT));
    }
  }

  private Optional<Quantity> own(Function<ResourceRequirements, Map<String, Quantity>> amounts) {
    return Optional.ofNullable(given).map(amounts).map(found -> found.get(MEMORY));
  }

  /** Kubernetes does not say which of several applies, so this takes the smallest. */
  private Optional<Quantity> defaultLimit() {
    return limitRanges.stream()
        .flatMap(range -> Stream.ofNullable(range.getDefault().get(MEMORY)))
        .min(Quantity::compareTo);
  }
}
