/**
 * Decides which brokers hold which replicas, and in what order replicas move. Pure: no client, no
 * clock.
 */
@NullMarked
package dev.castellan.core.placement;

import org.jspecify.annotations.NullMarked;
