/** How far a group is behind, and which of its unread records retention removes. */
@NullMarked
package dev.castellan.core.lag;

import org.jspecify.annotations.NullMarked;
