package dev.castellan.operator.cluster.resources;

import dev.castellan.core.cluster.PoolPlan;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;

/** What one pool consists of. Both objects have the same name. */
public record PoolResources(PoolPlan pool, ConfigMap configMap, StatefulSet statefulSet) {}
