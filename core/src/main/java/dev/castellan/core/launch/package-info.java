/**
 * What the operator and a pod's launcher tell each other. Uses the JDK only, since it runs in the
 * broker.
 */
@NullMarked
package dev.castellan.core.launch;

import org.jspecify.annotations.NullMarked;
