/**
 * Collects the archive that the report command writes, and keeps passwords, keys and records out of
 * it. It reads the API server with the caller's own rights, so it works while the operator is down.
 */
@NullMarked
package dev.castellan.cli.report;

import org.jspecify.annotations.NullMarked;
