/** Copies records from Kafka into objects. */
@NullMarked
package dev.castellan.backup.worker.copy;

import org.jspecify.annotations.NullMarked;
