package dev.castellan.operator.query;

import dev.castellan.core.marker.ClusterUse;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.model.Broker;
import dev.castellan.core.model.TopicState;
import dev.castellan.operator.kafka.guard.GuardClient;
import dev.castellan.operator.kafka.guard.MarkerCache;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads the markers in Kafka, and asks the guards. */
record ManagedQuerySource(QueryContext context, GuardClient guards) implements QuerySource {
  @Override
  public MarkerSet markers() {
    return MarkerCache.read(context.admin());
  }

  @Override
  public boolean listsAllGroups() {
    return true;
  }

  @Override
  public ClusterUse use(Collection<String> topics) {
    Map<Integer, String> hosts =
        context.brokers().stream()
            .filter(Broker::alive)
            .collect(Collectors.toMap(Broker::id, Broker::host));
    ClusterUse use = guards.use(context.cluster, hosts, topics);
    context.brokers().stream()
        .map(Broker::id)
        .filter(id -> !use.reports().containsKey(id))
        .forEach(id -> context.gap("the clients of broker " + id + ", which did not answer."));
    return use;
  }

  @Override
  public Map<String, Instant> newestRecords(List<TopicState> topics) {
    return Map.of();
  }

  @Override
  public boolean takesUnknownSetting(String key, Set<String> topics) {
    return false;
  }
}
