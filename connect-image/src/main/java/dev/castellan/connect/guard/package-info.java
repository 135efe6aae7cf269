/**
 * Stands between Connect and its connectors' config: fills in Secrets, keeps them from leaking, and
 * refuses what would reach the worker's files or a deleted topic.
 */
@NullMarked
package dev.castellan.connect.guard;

import org.jspecify.annotations.NullMarked;
