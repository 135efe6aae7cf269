/**
 * What the operator and a restore's process tell each other, and what a restore decides without a
 * client.
 */
@NullMarked
package dev.castellan.core.restore;

import org.jspecify.annotations.NullMarked;
