package dev.castellan.broker.guard;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.config.ConfigException;

/**
 * Where a broker's principal builders find its guard's markers. Kafka builds both by reflection,
 * and a process may run several nodes, which differ in their directories.
 */
final class BrokerMarkers {
  private static final Map<String, MarkerAcls> BY_DIRECTORY = new ConcurrentHashMap<>();

  private BrokerMarkers() {}

  static void publish(Map<String, ?> settings, MarkerAcls markers) {
    BY_DIRECTORY.put(directory(settings), markers);
  }

  static void withdraw(MarkerAcls markers) {
    BY_DIRECTORY.values().remove(markers);
  }

  static MarkerAcls of(Map<String, ?> settings) {
    MarkerAcls markers = BY_DIRECTORY.get(directory(settings));
    if (markers == null) {
      throw new ConfigException("authorizer.class.name must be " + Guard.class.getName());
    }
    return markers;
  }

  /** An authorizer gets the settings as text, and a principal builder gets them parsed. */
  private static String directory(Map<String, ?> settings) {
    Object listed = settings.get("log.dirs");
    Object all = listed != null ? listed : settings.get("log.dir");
    return Objects.toString(all instanceof List<?> list ? list.get(0) : all)
        .split(",", 2)[0]
        .trim();
  }
}
