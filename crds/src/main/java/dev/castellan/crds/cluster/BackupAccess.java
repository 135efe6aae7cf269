package dev.castellan.crds.cluster;

import io.fabric8.kubernetes.api.model.ResourceRequirements;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where a backup is stored, and the pods that reach it. Backups and restores both say this. */
public interface BackupAccess {
  String destination();

  @Nullable String endpoint();

  @Nullable String region();

  @Nullable String caSecret();

  @Nullable String credentialsSecret();

  @Nullable ResourceRequirements resources();

  @Nullable Map<String, Object> podTemplate();
}
