/** The process of a KafkaRestore's Job. It reads archives, and knows nothing of the workers. */
@NullMarked
package dev.castellan.backup.restore;

import org.jspecify.annotations.NullMarked;
