/** The KafkaQuery resource, through which the kubectl plugin asks the operator about Kafka. */
@NullMarked
package dev.castellan.crds.query;

import org.jspecify.annotations.NullMarked;
