/** Prepares the topics that a KafkaRestore writes to, and gives them back to their clients. */
@NullMarked
package dev.castellan.operator.topic.restore;

import org.jspecify.annotations.NullMarked;
