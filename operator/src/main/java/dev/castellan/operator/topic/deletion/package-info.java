/**
 * Decides and carries out the deletion of topics, and sweeps what outlives their resources. The
 * topic loop calls it; it knows the loop only as a ClusterView.
 */
@NullMarked
package dev.castellan.operator.topic.deletion;

import org.jspecify.annotations.NullMarked;
