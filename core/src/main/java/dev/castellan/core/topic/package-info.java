/**
 * What a KafkaTopic asks for, what Kafka holds, and the pure planner between the two. Uses
 * settings, tenancy and the resource types, and no client.
 */
@NullMarked
package dev.castellan.core.topic;

import org.jspecify.annotations.NullMarked;
