/**
 * The KafkaTopic feature: one loop per cluster that observes, plans, acts and reports. Stands on
 * core, kafka and kube, and on no other feature.
 */
@NullMarked
package dev.castellan.operator.topic;

import org.jspecify.annotations.NullMarked;
