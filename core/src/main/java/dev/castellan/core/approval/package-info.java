/** Which changes wait for a person, the words for them, and the id that approves one. */
@NullMarked
package dev.castellan.core.approval;

import org.jspecify.annotations.NullMarked;
