/**
 * Lets a node take up renewed certificates without a restart. Uses Kafka's client library and the
 * JDK only.
 */
@NullMarked
package dev.castellan.broker.tls;

import org.jspecify.annotations.NullMarked;
