/**
 * Decides a running cluster's next safe step: which voter to change, which broker to drain, which
 * pod to restart. Pure; uses {@code core.placement}'s partitions.
 */
@NullMarked
package dev.castellan.core.operations;

import org.jspecify.annotations.NullMarked;
