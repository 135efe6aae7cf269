package dev.castellan.operator.topic.deletion;

import dev.castellan.core.approval.RecordCount;
import dev.castellan.core.deletion.DeletionRequest;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.deletion.TopicInUse;
import dev.castellan.operator.kafka.GroupReading;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Tells who uses the topics that are about to go. */
interface UsageSource {
  /**
   * Returns, for each request, its topic's use; empty while it is idle.
   *
   * @param contents by topic name, counted before the groups were read
   */
  Function<DeletionRequest, Optional<TopicInUse>> read(
      List<DeletionRequest> all,
      Map<String, RecordCount> contents,
      GroupReading groups,
      DeletionRules rules,
      Instant now);
}
