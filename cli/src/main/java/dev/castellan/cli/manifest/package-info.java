/**
 * Reads manifests as kubectl does, remembering each field's line, and checks them without a
 * cluster.
 */
@NullMarked
package dev.castellan.cli.manifest;

import org.jspecify.annotations.NullMarked;
