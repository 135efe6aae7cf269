/** Decisions that hold for any resource that runs pods. Uses Kubernetes' model, and no client. */
@NullMarked
package dev.castellan.core.workload;

import org.jspecify.annotations.NullMarked;
