/** The KafkaConnector resource. */
@NullMarked
package dev.castellan.crds.connector;

import org.jspecify.annotations.NullMarked;
