/** The containers and volumes that the connect image needs. */
@NullMarked
package dev.castellan.operator.connect.pod;

import org.jspecify.annotations.NullMarked;
