/**
 * Runs each cluster's backup workers and each KafkaRestore's Job, and reports on them. Only those
 * pods talk to the store.
 */
@NullMarked
package dev.castellan.operator.backup;

import org.jspecify.annotations.NullMarked;
