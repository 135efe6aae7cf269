/** Decides what to change and when, through the planners in core. Depends on state. */
@NullMarked
package dev.castellan.operator.topic.plan;

import org.jspecify.annotations.NullMarked;
