/** How the operator reaches a cluster: its addresses, credentials and clients. Knows no feature. */
@NullMarked
package dev.castellan.operator.kafka.client;

import org.jspecify.annotations.NullMarked;
