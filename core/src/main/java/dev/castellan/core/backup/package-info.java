/** What the operator and the backup's workers tell each other, and what an archive describes. */
@NullMarked
package dev.castellan.core.backup;

import org.jspecify.annotations.NullMarked;
