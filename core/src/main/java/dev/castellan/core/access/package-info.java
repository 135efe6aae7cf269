/**
 * Decisions about listeners, certificate lifetimes and users. Uses the resource types, tenancy,
 * settings and Kafka's value types, but no client.
 */
@NullMarked
package dev.castellan.core.access;

import org.jspecify.annotations.NullMarked;
