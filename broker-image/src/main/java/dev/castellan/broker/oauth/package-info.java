/** Gives Kafka's check of OAuth tokens the keys of a listener's provider. */
@NullMarked
package dev.castellan.broker.oauth;

import org.jspecify.annotations.NullMarked;
