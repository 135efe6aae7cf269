/**
 * What the operator's log and the nodes' logs share. Uses the JDK only, since it runs in the
 * broker.
 */
@NullMarked
package dev.castellan.core.log;

import org.jspecify.annotations.NullMarked;
