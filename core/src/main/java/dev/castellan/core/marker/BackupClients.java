package dev.castellan.core.marker;

/** How Kafka knows the backup's workers and the restores. Neither counts as using a topic. */
public final class BackupClients {
  /** The common name of the workers' certificate. */
  public static final String WORKER = "castellan:backup";

  /** The common name of a restore's certificate. */
  public static final String RESTORE = "castellan:restore";

  private static final String MANAGED_GROUP = "castellan-backup.";
  private static final String EXTERNAL_GROUP = "castellan-backup-external.";

  private BackupClients() {}

  /** The consumer group of a managed cluster's workers. The guard keeps clients out of it. */
  public static String group(String namespace, String cluster) {
    return MANAGED_GROUP + namespace + "." + cluster;
  }

  /** The consumer group of an external cluster's workers, which are ordinary clients there. */
  public static String externalGroup(String namespace, String cluster) {
    return EXTERNAL_GROUP + namespace + "." + cluster;
  }

  public static boolean isGroup(String groupId) {
    return isManagedGroup(groupId) || groupId.startsWith(EXTERNAL_GROUP);
  }

  public static boolean isManagedGroup(String groupId) {
    return groupId.startsWith(MANAGED_GROUP);
  }
}
