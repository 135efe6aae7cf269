/**
 * The answers to a KafkaQuery, which the operator writes and the plugin prints, and their encoding.
 * Field names are the plugin's JSON output; times are RFC 3339 text.
 */
@NullMarked
package dev.castellan.core.report;

import org.jspecify.annotations.NullMarked;
