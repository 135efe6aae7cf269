/** The KafkaConnect and KafkaConnector resources. */
@NullMarked
package dev.castellan.crds.connect;

import org.jspecify.annotations.NullMarked;
