package dev.castellan.backup.worker.checkpoint;

import dev.castellan.backup.pod.Threads;
import dev.castellan.backup.worker.copy.KafkaReader;
import dev.castellan.backup.worker.copy.WorkerContext;
import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.ArchivedTopic.Settings;
import dev.castellan.core.backup.WorkerApi.ExternalTopics;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.marker.StoredMarker;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.restore.RestoreTopicSettings;
import dev.castellan.core.topic.TemporarySettings;
import dev.castellan.core.topic.TopicConfig;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;

/**
 * Reads topics' settings and owners. Settings are bulky, so a large cluster's are read in turns.
 */
final class SettingsReader {
  private static final int TOPICS_PER_TURN = 500;
  private static final int TOPICS_PER_REQUEST = 100;
  private static final String ACTIVITY = "read every topic's settings";

  /** These name brokers, and last as long as replicas move. */
  private static final Set<String> THROTTLES =
      Set.of("leader.replication.throttled.replicas", "follower.replication.throttled.replicas");

  private static final AclBindingFilter MARKERS =
      new AclBindingFilter(
          new ResourcePatternFilter(ResourceType.DELEGATION_TOKEN, null, PatternType.LITERAL),
          AccessControlEntryFilter.ANY);

  private final WorkerContext context;

  /** By archive id, the one read longest ago first. */
  private final Map<String, TopicConfig> configs = new LinkedHashMap<>();

  private MarkerSet markers = new MarkerSet();
  private volatile @Nullable ExternalTopics external;
  private boolean markersKnown;

  SettingsReader(WorkerContext context) {
    this.context = context;
  }

  void external(ExternalTopics topics) {
    external = topics;
  }

  /**
   * @param names by archive id
   */
  void refresh(Map<String, String> names) {
    configs.keySet().retainAll(names.keySet());
    Set<String> due =
        configs.keySet().stream()
            .limit(TOPICS_PER_TURN)
            .collect(Collectors.toCollection(HashSet::new));
    names.keySet().stream()
        .filter(id -> !configs.containsKey(id) || isTemporary(configs.get(id)))
        .forEach(due::add);
    Set<String> refused = new TreeSet<>();
    for (List<String> batch : KafkaReader.batches(due, TOPICS_PER_REQUEST)) {
      Map<ConfigResource, String> ids = new HashMap<>();
      batch.forEach(
          id -> ids.put(new ConfigResource(ConfigResource.Type.TOPIC, names.get(id)), id));
      KafkaReader.answers(
              context.kafka().admin().describeConfigs(ids.keySet()).values(),
              (topic, failure) -> {
                if (failure instanceof AuthorizationException) {
                  refused.add(topic.name());
                }
              })
          .forEach(
              (topic, config) -> {
                configs.remove(ids.get(topic));
                configs.put(ids.get(topic), config(config));
              });
    }
    if (refused.isEmpty()) {
      context.problems().clear(ACTIVITY);
    } else {
      context
          .problems()
          .set(
              ACTIVITY,
              "Kafka does not let the workers read the settings of "
                  + refused.iterator().next()
                  + ". Grant DescribeConfigs.");
    }
    refreshMarkers();
  }

  private void refreshMarkers() {
    ExternalTopics told = external;
    MarkerSet read = new MarkerSet();
    if (context.settings().managed()) {
      Threads.await(context.kafka().admin().describeAcls(MARKERS).values())
          .forEach(
              acl ->
                  StoredMarker.parse(acl.pattern().name(), acl.entry().principal())
                      .ifPresent(read::add));
    } else if (told != null) {
      told.markers()
          .forEach(
              text ->
                  StoredMarker.parse(text.resourceName(), text.principal()).ifPresent(read::add));
    } else {
      return;
    }
    markers = read;
    markersKnown = true;
  }

  /** Whether this is the empty topic that the operator creates for a moment after a deletion. */
  boolean isPlaceholder(String topic) {
    Marker.Closed closed = markers.closed(topic);
    return closed != null && closed.isPlaceholder();
  }

  /** Null if they have never been read, or lie beneath overrides whose marker is not known yet. */
  @Nullable Settings settings(String id, TopicDescription topic) {
    TopicConfig config = configs.get(id);
    if (config == null
        || (!markersKnown
            && isSuspended(config)
            && !RestoreTopicSettings.underRestore(config.overrides()))) {
      return null;
    }
    String topicId = ArchivedTopic.topicId(id);
    TopicConfig lasting =
        TemporarySettings.lasting(
            new TopicState(topic.name(), topicId, List.of()), config, markers, Map.of());
    if (!context.settings().managed() && TemporarySettings.hasReadOnlyLimit(lasting)) {
      return null;
    }
    Map<String, String> overrides = new HashMap<>(lasting.overrides());
    Marker.Restoring restore = markers.find(Marker.Restoring.class, topic.name());
    boolean restoring = restore != null || RestoreTopicSettings.underRestore(config.overrides());
    if (restoring) {
      overrides.entrySet().removeAll(RestoreTopicSettings.DURING.entrySet());
      overrides.putAll(restore == null ? Map.of() : restore.overrides());
    }
    // A partition that is moving has more replicas than it will keep.
    int factor =
        topic.partitions().stream()
            .mapToInt(partition -> partition.replicas().size())
            .min()
            .orElse(1);
    Marker.Closed closed = markers.closed(topic.name());
    return new Settings(
        owner(topic.name(), topicId),
        factor,
        Map.copyOf(overrides),
        config.inherited(),
        restoring,
        closed != null && closed.covers(topicId));
  }

  private @Nullable String owner(String topic, String topicId) {
    ExternalTopics told = external;
    if (told != null) {
      return told.owners().get(topic);
    }
    Marker.Owner owner = markers.owner(topic);
    return owner != null && (owner.topicId() == null || topicId.equals(owner.topicId()))
        ? owner.namespace()
        : null;
  }

  private static boolean isTemporary(@Nullable TopicConfig config) {
    return config != null && (isSuspended(config) || TemporarySettings.hasReadOnlyLimit(config));
  }

  private static boolean isSuspended(TopicConfig config) {
    return config.overrides().entrySet().containsAll(TemporarySettings.KEEP_EVERYTHING.entrySet());
  }

  private static TopicConfig config(Config config) {
    Map<String, String> overrides = new HashMap<>();
    Map<String, String> inherited = new HashMap<>();
    for (ConfigEntry entry : config.entries()) {
      if (entry.value() != null && !entry.isDefault() && !THROTTLES.contains(entry.name())) {
        (entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG ? overrides : inherited)
            .put(entry.name().intern(), entry.value().intern());
      }
    }
    return new TopicConfig(Map.copyOf(overrides), Map.copyOf(inherited));
  }
}
