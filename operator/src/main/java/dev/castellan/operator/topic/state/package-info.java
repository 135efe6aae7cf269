/** What the controller of one cluster knows. Depends on none of its steps. */
@NullMarked
package dev.castellan.operator.topic.state;

import org.jspecify.annotations.NullMarked;
