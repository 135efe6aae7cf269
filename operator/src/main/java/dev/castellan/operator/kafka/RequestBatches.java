package dev.castellan.operator.kafka;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.ToIntFunction;

/** Splits work into requests that Kafka accepts and whose answers fit in memory. */
public final class RequestBatches {
  private RequestBatches() {}

  public static <T> List<List<T>> of(Collection<T> items, int size) {
    return byWeight(items, item -> 1, size);
  }

  /** Keeps the order. An item heavier than the limit goes alone. */
  public static <T> List<List<T>> byWeight(
      Collection<T> items, ToIntFunction<T> weight, int limit) {
    List<List<T>> batches = new ArrayList<>();
    int load = 0;
    for (T item : items) {
      int more = weight.applyAsInt(item);
      if (batches.isEmpty() || load + more > limit) {
        batches.add(new ArrayList<>());
        load = 0;
      }
      batches.get(batches.size() - 1).add(item);
      load += more;
    }
    return batches;
  }
}
