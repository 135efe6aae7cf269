package dev.castellan.core.deletion;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A topic whose deletion has passed the first checks, with what Kafka says of it.
 *
 * @param arrivedAt when this operator first saw the wish
 * @param holdsRecords true also when that could not be found out
 * @param busy null when nobody uses the topic
 * @param wasHeld whether it has been reported as part of a mass deletion
 */
public record Candidate(
    String topic,
    Wish wish,
    Ground ground,
    Instant arrivedAt,
    boolean holdsRecords,
    @Nullable Busy busy,
    boolean wasHeld) {

  /** Whether it counts towards a mass deletion, and can be held as part of one. */
  boolean counts() {
    // Retention may empty a held topic, and that must not take the answer out of a person's hands.
    return (holdsRecords || wasHeld) && ground == Ground.FIRM;
  }
}
