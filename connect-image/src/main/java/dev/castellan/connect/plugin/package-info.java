/** What the init containers run to install plugins. */
@NullMarked
package dev.castellan.connect.plugin;

import org.jspecify.annotations.NullMarked;
