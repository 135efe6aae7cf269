/**
 * Serves a JVM's MBeans to Prometheus. Uses the JDK only, since it runs in brokers and Connect
 * workers.
 */
@NullMarked
package dev.castellan.core.metrics;

import org.jspecify.annotations.NullMarked;
