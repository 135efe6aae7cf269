package dev.castellan.crds;

/** Why a resource is or is not Ready. The texts are part of the API and never change. */
public enum Reason {
  IN_SYNC("InSync", Kind.READY),
  CONNECTOR_PAUSED("ConnectorPaused", Kind.READY),
  CONNECTOR_STOPPED("ConnectorStopped", Kind.READY),
  CONNECT_NOT_FOUND("ConnectNotFound", Kind.RECONCILING),
  CONNECT_UNAVAILABLE("ConnectUnavailable", Kind.RECONCILING),
  WAITING_FOR_SECRET("WaitingForSecret", Kind.RECONCILING),
  WAITING_FOR_TASKS("WaitingForTasks", Kind.RECONCILING),
  CONNECTOR_FAILED("ConnectorFailed", Kind.RECONCILING),
  WAITING_FOR_LEADERS("WaitingForLeaders", Kind.RECONCILING),
  REASSIGNING("Reassigning", Kind.RECONCILING),
  UNDER_MIN_ISR("UnderMinIsr", Kind.RECONCILING),
  PARTITIONS_OFFLINE("PartitionsOffline", Kind.RECONCILING),
  CLUSTER_NOT_FOUND("ClusterNotFound", Kind.RECONCILING),
  CLUSTER_UNAVAILABLE("ClusterUnavailable", Kind.RECONCILING),
  NOT_ENOUGH_BROKERS("NotEnoughBrokers", Kind.RECONCILING),
  WAITING_FOR_NODES("WaitingForNodes", Kind.RECONCILING),
  WAITING_FOR_LISTENERS("WaitingForListeners", Kind.RECONCILING),
  POD_UNSCHEDULABLE("PodUnschedulable", Kind.RECONCILING),
  CLAIM_UNBOUND("ClaimUnbound", Kind.RECONCILING),
  IMAGE_UNAVAILABLE("ImageUnavailable", Kind.RECONCILING),
  NODE_FAILING("NodeFailing", Kind.RECONCILING),
  HOST_UNAVAILABLE("HostUnavailable", Kind.RECONCILING),
  API_SERVER_ERROR("ApiServerError", Kind.RECONCILING),
  WAITING_FOR_WORKERS("WaitingForWorkers", Kind.RECONCILING),
  PLUGIN_UNAVAILABLE("PluginUnavailable", Kind.STALLED),
  UPDATING("Updating", Kind.RECONCILING),
  RACK_UNKNOWN("RackUnknown", Kind.STALLED),
  DISK_FULL("DiskFull", Kind.STALLED),
  VOLUME_REFUSED("VolumeRefused", Kind.STALLED),
  CLAIM_DELETED("ClaimDeleted", Kind.STALLED),
  DATA_LOST("DataLost", Kind.STALLED),
  CHANGING_VOTERS("ChangingVoters", Kind.RECONCILING),
  ROLLING("Rolling", Kind.RECONCILING),
  SCALING("Scaling", Kind.RECONCILING),
  REBALANCING("Rebalancing", Kind.RECONCILING),
  SCALE_IN_REFUSED("ScaleInRefused", Kind.STALLED),
  WAITING_FOR_BACKUP("WaitingForBackup", Kind.RECONCILING),
  RESTORING("Restoring", Kind.RECONCILING),
  RESTORE_FAILED("RestoreFailed", Kind.STALLED),
  COMPLETED("Completed", Kind.READY),
  IN_USE("InUse", Kind.RECONCILING),
  GRACE_PERIOD("GracePeriod", Kind.RECONCILING),
  WAITING_FOR_DELETION("WaitingForDeletion", Kind.RECONCILING),
  INVALID_SPEC("InvalidSpec", Kind.STALLED),
  PARTITIONS_CANNOT_SHRINK("PartitionsCannotShrink", Kind.STALLED),
  NAME_CONFLICT("NameConflict", Kind.STALLED),
  NOT_ALLOWED("NotAllowed", Kind.STALLED),
  ADOPTION_NEEDS_APPROVAL("AdoptionNeedsApproval", Kind.STALLED),
  CHANGE_NEEDS_APPROVAL("ChangeNeedsApproval", Kind.STALLED),
  NOT_SUPPORTED("NotSupported", Kind.STALLED),
  TOPIC_LOST("TopicLost", Kind.STALLED),
  PROTECTED("Protected", Kind.STALLED),
  MASS_DELETION_HELD("MassDeletionHeld", Kind.STALLED),
  DELETION_DISABLED("DeletionDisabled", Kind.STALLED),
  PAUSED("Paused", Kind.PAUSED);

  /** Which conditions a reason raises. */
  public enum Kind {
    /** Ready is True. */
    READY,
    /** Ready is False, and the operator or Kafka will get there without help. */
    RECONCILING,
    /** Ready is False until a person acts. */
    STALLED,
    /** Ready is Unknown: something would change, but the resource is paused. */
    PAUSED
  }

  private final String text;
  private final Kind kind;

  Reason(String text, Kind kind) {
    this.text = text;
    this.kind = kind;
  }

  /** The reason as conditions spell it. */
  public String text() {
    return text;
  }

  public Kind kind() {
    return kind;
  }
}
