/**
 * Calls to an OAuth provider, which the operator and every image make. They may use only the JDK,
 * Jackson and Kafka's client.
 */
@NullMarked
package dev.castellan.core.oauth;

import org.jspecify.annotations.NullMarked;
