/**
 * A cluster's certificates, listeners, Services and NetworkPolicy. Uses {@code pki}, {@code
 * workload} and {@code kubernetes}, and nothing of the rest of the cluster feature.
 */
@NullMarked
package dev.castellan.operator.cluster.access;

import org.jspecify.annotations.NullMarked;
