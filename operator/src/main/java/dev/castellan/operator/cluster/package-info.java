/**
 * The KafkaCluster feature: it observes a cluster, plans, renders and applies its objects, and
 * reports. Stands on {@code operator.kafka} and {@code operator.kubernetes}, and on no other
 * feature.
 */
@NullMarked
package dev.castellan.operator.cluster;

import org.jspecify.annotations.NullMarked;
