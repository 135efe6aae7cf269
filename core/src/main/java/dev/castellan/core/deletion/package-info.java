/**
 * Decides whether, and when, a topic may go, and which markers have served their time. It may use
 * the rest of core and the resource types, but no client.
 */
@NullMarked
package dev.castellan.core.deletion;

import org.jspecify.annotations.NullMarked;
