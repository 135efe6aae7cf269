/** One class per command: its options, the calls it makes, and its exit code. */
@NullMarked
package dev.castellan.cli.command;

import org.jspecify.annotations.NullMarked;
