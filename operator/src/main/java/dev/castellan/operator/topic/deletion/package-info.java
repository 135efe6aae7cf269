/**
 * Deletes topics: DeletionReconciler while the resource exists, DeletionCleaner afterwards. Sees
 * the controller only through DeletionContext.
 */
@NullMarked
package dev.castellan.operator.topic.deletion;

import org.jspecify.annotations.NullMarked;
