package dev.castellan.operator.query;

import dev.castellan.core.marker.ClusterUse;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.model.TopicState;
import dev.castellan.operator.kafka.GroupReader;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.client.KafkaFutures;
import dev.castellan.operator.kafka.guard.MarkerCache;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.jspecify.annotations.Nullable;

/** Makes do with the Admin API and the resources' status, since there is no guard. */
final class ExternalQuerySource implements QuerySource {
  private final QueryContext context;
  private final KubernetesClient client;
  private @Nullable Collection<ConfigEntry> settings;

  ExternalQuerySource(QueryContext context, KubernetesClient client) {
    this.client = client;
    this.context = context;
  }

  @Override
  public MarkerSet markers() {
    MarkerSet markers = MarkerCache.readRestored(client, context.cluster);
    context.topicOwners().values().forEach(owner -> markers.add(markers.successor(owner.marker())));
    return markers;
  }

  @Override
  public boolean listsAllGroups() {
    return GroupReader.mayListAll(context.admin());
  }

  @Override
  public @Nullable ClusterUse use(Collection<String> topics) {
    context.gap("clients outside a group, since an external cluster has no guard.");
    return null;
  }

  /** The records' own timestamps are the only sign of a producer. */
  @Override
  public Map<String, Instant> newestRecords(List<TopicState> topics) {
    var asked =
        new KafkaAdmin(context.admin()).listOffsets(topics, topic -> OffsetSpec.maxTimestamp());
    return KafkaFutures.answers(asked).entrySet().stream()
        .filter(newest -> newest.getValue().timestamp() > 0)
        .collect(
            Collectors.toMap(
                newest -> newest.getKey().topic(),
                newest -> Instant.ofEpochMilli(newest.getValue().timestamp()),
                (a, b) -> a.isAfter(b) ? a : b));
  }

  /** Any of its topics lists all settings. */
  @Override
  public boolean takesUnknownSetting(String key, Set<String> topics) {
    if (settings == null && !topics.isEmpty()) {
      settings = context.settings(topics.iterator().next());
    }
    return settings == null || settings.stream().anyMatch(entry -> entry.name().equals(key));
  }
}
