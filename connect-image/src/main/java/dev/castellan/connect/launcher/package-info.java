/** Starts a Kafka Connect worker from what its pod holds, and reports on it. */
@NullMarked
package dev.castellan.connect.launcher;

import org.jspecify.annotations.NullMarked;
