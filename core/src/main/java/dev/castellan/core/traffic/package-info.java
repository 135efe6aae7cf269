/**
 * The bytes per second that partitions take and serve: how a broker averages and reports them, and
 * how the reports add up. Runs in brokers too, so it uses only the JDK and Kafka's client library.
 */
@NullMarked
package dev.castellan.core.traffic;

import org.jspecify.annotations.NullMarked;
