/** Lays the operator's answers out for a person. Uses no client. */
@NullMarked
package dev.castellan.cli.view;

import org.jspecify.annotations.NullMarked;
