/**
 * A backup worker. Every worker copies its share of the partitions ({@code copy}). Worker 0 also
 * writes the checkpoints, verifies, erases and applies the retention ({@code checkpoint}).
 */
@NullMarked
package dev.castellan.backup.worker;

import org.jspecify.annotations.NullMarked;
