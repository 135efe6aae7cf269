/**
 * The operator's side of the guard: it writes the markers, and asks the guards what they have seen.
 * It may use core, the Admin client and the cluster connections.
 */
@NullMarked
package dev.castellan.operator.kafka.guard;

import org.jspecify.annotations.NullMarked;
