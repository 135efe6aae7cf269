/** Reads how far groups are behind, for the topic feature's metrics and for queries. */
@NullMarked
package dev.castellan.operator.kafka.lag;

import org.jspecify.annotations.NullMarked;
