/**
 * Asks a running cluster and its launchers how they are, and changes what needs no restart. Uses
 * Kafka's Admin client and HTTP, and never Kubernetes'.
 */
@NullMarked
package dev.castellan.operator.cluster.live;

import org.jspecify.annotations.NullMarked;
