/**
 * The guard: a Kafka authorizer and an alter policy that enforce Castellan's markers and record the
 * use of topics. It runs in every node, and may use Kafka, SLF4J and the parts of core that need
 * only the JDK.
 */
@NullMarked
package dev.castellan.broker.guard;

import org.jspecify.annotations.NullMarked;
