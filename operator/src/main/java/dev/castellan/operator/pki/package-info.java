/**
 * Certificate authorities, the certificates that they issue, and the Secrets that hold them. Knows
 * no feature.
 */
@NullMarked
package dev.castellan.operator.pki;

import org.jspecify.annotations.NullMarked;
