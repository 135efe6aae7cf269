/** Turns results into status, Events and metrics. Depends on state, observe and plan. */
@NullMarked
package dev.castellan.operator.topic.report;

import org.jspecify.annotations.NullMarked;
