/** What a worker's and a restore's process share: their settings, threads and API server. */
@NullMarked
package dev.castellan.backup.pod;

import org.jspecify.annotations.NullMarked;
