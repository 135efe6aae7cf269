/**
 * Rolls, scales and rebalances a running cluster and keeps its quorum, one safe step at a time.
 * Observes and acts; {@code core.operations} decides.
 */
@NullMarked
package dev.castellan.operator.cluster.operations;

import org.jspecify.annotations.NullMarked;
