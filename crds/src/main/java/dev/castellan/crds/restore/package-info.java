/** The KafkaRestore resource. */
@NullMarked
package dev.castellan.crds.restore;

import org.jspecify.annotations.NullMarked;
