package dev.castellan.operator.kafka.reassign;

import dev.castellan.operator.kafka.reassign.Reassignments.Progress;
import java.util.Map;
import java.util.stream.Collectors;

/** How far some work had come after one pass. */
record Report(Work work, Map<String, Progress> topics, Progress spread) {
  /** The report of a pass that could do nothing. */
  static Report blocked(Work work, String why, boolean stalled) {
    Progress blocked = new Progress(false, 0, 0, why, stalled);
    return new Report(
        work,
        work.requests().keySet().stream()
            .collect(Collectors.toMap(topic -> topic, topic -> blocked)),
        blocked);
  }
}
