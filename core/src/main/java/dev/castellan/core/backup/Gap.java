package dev.castellan.core.backup;

import java.time.Instant;
import java.util.Optional;

/**
 * Offsets that Kafka removed before they were copied.
 *
 * @param to exclusive
 * @param at when that was noticed
 */
public record Gap(int partition, long from, long to, Instant at) {
  /** The part between these offsets, if there is one. */
  public Optional<Gap> within(long first, long end) {
    Gap part = new Gap(partition, Math.max(from, first), Math.min(to, end), at);
    return part.from < part.to ? Optional.of(part) : Optional.empty();
  }
}
