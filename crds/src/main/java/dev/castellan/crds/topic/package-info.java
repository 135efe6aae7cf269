/** The KafkaTopic resource. */
@NullMarked
package dev.castellan.crds.topic;

import org.jspecify.annotations.NullMarked;
