/** Reads and writes the format that docs/backup-format.md describes. */
@NullMarked
package dev.castellan.backup.archive;

import org.jspecify.annotations.NullMarked;
