/** Brokers, topics, partitions and groups as Kafka holds them. */
@NullMarked
package dev.castellan.core.model;

import org.jspecify.annotations.NullMarked;
