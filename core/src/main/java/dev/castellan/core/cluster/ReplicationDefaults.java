package dev.castellan.core.cluster;

import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The broker defaults that follow the number of brokers.
 *
 * @param factor of new topics and of the internal ones. Kafka reads it only at start.
 * @param minIsr the cluster's min.insync.replicas. It reaches existing topics at once, so it rises
 *     later than the factor, when none of them would suffer.
 */
public record ReplicationDefaults(int factor, int minIsr) {
  public static final int MAX_FACTOR = 3;

  static final String FACTOR = "default.replication.factor";
  static final String MIN_ISR = "min.insync.replicas";

  public static ReplicationDefaults forBrokers(int brokers) {
    int factor = Math.min(MAX_FACTOR, brokers);
    return new ReplicationDefaults(factor, minIsrFor(factor));
  }

  /** The minimum ISR that leaves a topic of this factor a replica to spare, if it has several. */
  public static int minIsrFor(int factor) {
    return factor >= MAX_FACTOR ? 2 : 1;
  }

  /** Reads {@link PersistedClusterState#defaults()}. */
  public static ReplicationDefaults of(Map<String, String> settings) {
    return new ReplicationDefaults(
        Integer.parseInt(settings.getOrDefault(FACTOR, "1")),
        Integer.parseInt(settings.getOrDefault(MIN_ISR, "1")));
  }

  /** Whether the factor has risen, and the cluster's minimum ISR has yet to follow. */
  public boolean minIsrTrails() {
    return minIsr < minIsrFor(factor);
  }

  /** These defaults as broker settings, laid over the others. */
  SortedMap<String, String> over(Map<String, String> others) {
    SortedMap<String, String> settings = new TreeMap<>(others);
    settings.put(FACTOR, Integer.toString(factor));
    settings.put(MIN_ISR, Integer.toString(minIsr));
    for (InternalTopic internal : InternalTopic.values()) {
      settings.put(internal.factorKey(), Integer.toString(factor));
      String key = internal.minIsrKey();
      if (key != null) {
        settings.put(key, Integer.toString(minIsrFor(factor)));
      }
    }
    return settings;
  }
}
