/** The threads of the operator and of the backup's pods. */
@NullMarked
package dev.castellan.core.thread;

import org.jspecify.annotations.NullMarked;
