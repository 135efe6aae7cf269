/** The entry point of the backup image. */
@NullMarked
package dev.castellan.backup;

import org.jspecify.annotations.NullMarked;
