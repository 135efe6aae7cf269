package dev.castellan.operator.kafka.reassignment;

import dev.castellan.operator.kafka.reassignment.ReassignmentService.Progress;
import java.util.Map;
import java.util.stream.Collectors;

/** How far some work had come after one pass. */
record ReassignmentProgress(
    ReassignmentRequests work, Map<String, Progress> topics, Progress spread) {
  /** The report of a pass that could do nothing. */
  static ReassignmentProgress blocked(ReassignmentRequests work, String why, boolean stalled) {
    Progress blocked = new Progress(false, 0, 0, why, stalled);
    return new ReassignmentProgress(
        work,
        work.requests().keySet().stream()
            .collect(Collectors.toMap(topic -> topic, topic -> blocked)),
        blocked);
  }
}
