/**
 * What the operator and a Connect worker's pod agree on. Uses the JDK only, since it runs in the
 * worker.
 */
@NullMarked
package dev.castellan.core.connect.pod;

import org.jspecify.annotations.NullMarked;
