/** Which namespaces may use a cluster, and on what terms. Depends on the resource types only. */
@NullMarked
package dev.castellan.core.tenant;

import org.jspecify.annotations.NullMarked;
