/**
 * What every feature needs from Kubernetes: caches, the write queue, status and Events. Knows no
 * feature and no Kafka client.
 */
@NullMarked
package dev.castellan.operator.kubernetes;

import org.jspecify.annotations.NullMarked;
