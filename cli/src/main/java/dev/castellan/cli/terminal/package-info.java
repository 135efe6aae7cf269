/**
 * What the user sees: lines, tables, JSON and YAML, progress and errors. Knows nothing of Kafka.
 */
@NullMarked
package dev.castellan.cli.terminal;

import org.jspecify.annotations.NullMarked;
