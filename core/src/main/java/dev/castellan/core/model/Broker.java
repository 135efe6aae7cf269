package dev.castellan.core.model;

import org.jspecify.annotations.Nullable;

/**
 * A registered broker.
 *
 * @param host where it serves the operator
 * @param alive false while it is fenced; it then still counts for a replication factor
 */
public record Broker(int id, String host, @Nullable String rack, boolean alive) {}
