/** Serves a node's main metrics to Prometheus, and measures its traffic by topic and partition. */
@NullMarked
package dev.castellan.broker.metrics;

import org.jspecify.annotations.NullMarked;
