/** What only worker 0 does: checkpoints, verification, erasure and retention. */
@NullMarked
package dev.castellan.backup.worker.checkpoint;

import org.jspecify.annotations.NullMarked;
