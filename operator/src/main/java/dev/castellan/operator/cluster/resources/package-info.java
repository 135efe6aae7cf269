/** Builds a cluster's Kubernetes objects from its plan. Pure: it uses no client. */
@NullMarked
package dev.castellan.operator.cluster.resources;

import org.jspecify.annotations.NullMarked;
