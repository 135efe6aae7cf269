package dev.castellan.core.traffic;

/**
 * A partition's traffic in bytes per second, without replication.
 *
 * @param in what is appended to its log
 * @param out what consumers read. Kafka counts that by topic and broker, so it is an estimate where
 *     a broker serves several partitions of the topic; a topic's sum is exact.
 */
public record ByteRates(long in, long out) {
  public static final ByteRates IDLE = new ByteRates(0, 0);
}
