/** Serves a node's main metrics to Prometheus, read from JMX when asked. Uses the JDK only. */
@NullMarked
package dev.castellan.broker.metrics;

import org.jspecify.annotations.NullMarked;
