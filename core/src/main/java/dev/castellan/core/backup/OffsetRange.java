package dev.castellan.core.backup;

/**
 * Offsets of one partition.
 *
 * @param to exclusive
 */
public record OffsetRange(int partition, long from, long to) {}
