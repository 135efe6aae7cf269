/**
 * What any resource that runs pods needs: owned objects that are kept as rendered, CAs and
 * certificates in Secrets, restricted pods, and a user's pod template. Knows no kind of
 * Castellan's, and no Kafka.
 */
@NullMarked
package dev.castellan.operator.workload;

import org.jspecify.annotations.NullMarked;
