/**
 * What the operator and the guard share: the markers kept in Kafka's metadata, and the reports that
 * the guard serves. It runs inside the broker, so it uses the JDK only.
 */
@NullMarked
package dev.castellan.core.marker;

import org.jspecify.annotations.NullMarked;
