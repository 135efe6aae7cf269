/** Carries out plans in Kafka and Kubernetes. Depends on state, observe, plan and deletion. */
@NullMarked
package dev.castellan.operator.topic.apply;

import org.jspecify.annotations.NullMarked;
