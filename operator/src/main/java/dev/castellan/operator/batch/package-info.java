/**
 * Reconciles the resources of one kind in batches, with a controller per KafkaCluster. A feature
 * extends {@code BatchController}, and starts a {@code BatchRouter}. Depends only on {@code
 * kubernetes}.
 */
@NullMarked
package dev.castellan.operator.batch;

import org.jspecify.annotations.NullMarked;
