/** Starts the operator and wires its features together. The only package that knows them all. */
@NullMarked
package dev.castellan.operator;

import org.jspecify.annotations.NullMarked;
