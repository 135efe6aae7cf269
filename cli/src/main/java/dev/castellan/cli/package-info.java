/** The kubectl plugin's entry point. The plugin depends on core and crds, never on the operator. */
@NullMarked
package dev.castellan.cli;

import org.jspecify.annotations.NullMarked;
