/**
 * Lets clients built on an older librdkafka, such as most packages of kcat, log in with SCRAM. Uses
 * Kafka's client library and the JDK only.
 */
@NullMarked
package dev.castellan.broker.scram;

import org.jspecify.annotations.NullMarked;
