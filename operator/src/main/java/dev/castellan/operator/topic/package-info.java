/**
 * The KafkaTopic feature: one controller per cluster, which runs and schedules the steps in
 * observe, plan, apply and report. Depends on no other feature.
 */
@NullMarked
package dev.castellan.operator.topic;

import org.jspecify.annotations.NullMarked;
