/** Reads Kafka into the state, by polling and on demand. Depends on state. */
@NullMarked
package dev.castellan.operator.topic.observe;

import org.jspecify.annotations.NullMarked;
