/** Wording that the planners' messages share. Uses the JDK only. */
@NullMarked
package dev.castellan.core.text;

import org.jspecify.annotations.NullMarked;
