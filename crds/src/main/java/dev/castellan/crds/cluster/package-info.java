/** The KafkaCluster resource, and the names of what is made for it. */
@NullMarked
package dev.castellan.crds.cluster;

import org.jspecify.annotations.NullMarked;
