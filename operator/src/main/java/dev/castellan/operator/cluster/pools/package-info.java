/**
 * Reads a cluster's Kubernetes objects and makes them match what was rendered. Uses the Kubernetes
 * client, and never Kafka's.
 */
@NullMarked
package dev.castellan.operator.cluster.pools;

import org.jspecify.annotations.NullMarked;
