/** Background threads. Runs in brokers too, so it uses only the JDK. */
@NullMarked
package dev.castellan.core.thread;

import org.jspecify.annotations.NullMarked;
