/**
 * What all resource types share: conditions, reasons, annotations and labels. Depends on no other
 * module.
 */
@NullMarked
package dev.castellan.crds;

import org.jspecify.annotations.NullMarked;
