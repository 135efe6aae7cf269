/** The plugin's only way out: the Kubernetes API, with the user's own permissions. */
@NullMarked
package dev.castellan.cli.kube;

import org.jspecify.annotations.NullMarked;
