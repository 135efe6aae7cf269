package dev.castellan.core.backup;

/**
 * Where things are in the pod of a worker or a restore. The container's arguments are {@link
 * #WORKER} or {@link #RESTORE}, and then {@link #SETTINGS_DIR}. The files are read once.
 */
public final class BackupPod {
  public static final String WORKER = "worker";
  public static final String RESTORE = "restore";

  /** Where the pod's Secret is mounted. */
  public static final String SETTINGS_DIR = "/etc/castellan-backup";

  /** A {@link StoreLocation}. */
  public static final String STORE = "store.json";

  /** Absent for the AWS SDK's default chain. */
  public static final String ACCESS_KEY_ID = "AWS_ACCESS_KEY_ID";

  public static final String SECRET_ACCESS_KEY = "AWS_SECRET_ACCESS_KEY";

  /** Only with temporary credentials. */
  public static final String SESSION_TOKEN = "AWS_SESSION_TOKEN";

  /** Absent for the public authorities. */
  public static final String STORE_CA = "store-ca.crt";

  /** {@code bootstrap.servers} and the security settings, with PEM inline. */
  public static final String KAFKA = "kafka.properties";

  /** {@link WorkerSettings}. A restore has none. */
  public static final String WORKER_SETTINGS = "worker.json";

  /** The API's key, in PKCS #8. */
  public static final String API_KEY = "tls.key";

  public static final String API_CERTIFICATE = "tls.crt";

  /** Whoever has a certificate from this CA may call the API. */
  public static final String API_CA = "ca.crt";

  /** Opens at once, also while Kafka or the store is down. */
  public static final int API_PORT = 8443;

  /** A worker's pod name, which ends in its ordinal. */
  public static final String POD_NAME_VARIABLE = "CASTELLAN_POD";

  private BackupPod() {}
}
