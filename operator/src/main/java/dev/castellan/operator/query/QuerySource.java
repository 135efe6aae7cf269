package dev.castellan.operator.query;

import dev.castellan.core.marker.ClusterUse;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.model.TopicState;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The reads that differ between a cluster with the guard and an external one. */
interface QuerySource {
  MarkerSet markers();

  /** Whether Kafka lists every group to the operator. */
  boolean listsAllGroups();

  /** What the guards have seen of these topics, or of all if none is given; null without guards. */
  @Nullable ClusterUse use(Collection<String> topics);

  /** When each topic was last written, where no guard can say. */
  Map<String, Instant> newestRecords(List<TopicState> topics);

  /** Whether a cluster that has these topics takes a setting that our Kafka lacks. */
  boolean takesUnknownSetting(String key, Set<String> topics);
}
