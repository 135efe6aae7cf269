/**
 * Writes Castellan manifests for what exists elsewhere: live topics, and Strimzi's resources. Uses
 * no client.
 */
@NullMarked
package dev.castellan.cli.convert;

import org.jspecify.annotations.NullMarked;
