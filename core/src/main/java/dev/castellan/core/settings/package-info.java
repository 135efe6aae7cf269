/**
 * Reads settings as people type them ({@code 7d}, {@code 1GiB}, {@code 2.16e+07}, lists) into the
 * text that Kafka holds. Keys, types and ranges come from Kafka's own definitions; uses no client.
 */
@NullMarked
package dev.castellan.core.settings;

import org.jspecify.annotations.NullMarked;
