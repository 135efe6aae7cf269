/**
 * Starts Kafka's command-line tools, and in a node's pod connects them to its cluster as the
 * administrator. Uses only the JDK and the pod's layout.
 */
@NullMarked
package dev.castellan.broker.tools;

import org.jspecify.annotations.NullMarked;
