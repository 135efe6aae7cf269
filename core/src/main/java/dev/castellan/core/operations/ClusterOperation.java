package dev.castellan.core.operations;

import dev.castellan.crds.Reason;

/** One thing to do to a cluster, or the reason for doing nothing yet. */
public sealed interface ClusterOperation {
  Reason reason();

  /** What status and Events say of it. */
  String message();

  /** Gives a caught-up controller its vote. */
  record AddVoter(Quorum.Replica replica) implements ClusterOperation {
    @Override
    public Reason reason() {
      return Reason.CHANGING_VOTERS;
    }

    @Override
    public String message() {
      return "Adding controller " + replica.id() + " to the quorum.";
    }
  }

  /** Takes a vote away, from a controller that leaves or from a volume that was lost. */
  record RemoveVoter(Quorum.Replica replica, boolean volumeLost) implements ClusterOperation {
    @Override
    public Reason reason() {
      return Reason.CHANGING_VOTERS;
    }

    @Override
    public String message() {
      return volumeLost
          ? "Controller "
              + replica.id()
              + " has a new volume; removing the lost one from the quorum."
          : "Removing controller " + replica.id() + " from the quorum.";
    }
  }

  /** Deletes a pod, which its StatefulSet then replaces. */
  record Restart(ObservedNode node, int left) implements ClusterOperation {
    @Override
    public Reason reason() {
      return Reason.ROLLING;
    }

    @Override
    public String message() {
      return "Restarting pod %s; %d more after it.".formatted(node.pod(), left);
    }
  }

  /** Keeps new partitions off a broker, or lets them on again. */
  record Cordon(int broker, boolean on) implements ClusterOperation {
    @Override
    public Reason reason() {
      return Reason.SCALING;
    }

    @Override
    public String message() {
      return on
          ? "Cordoning broker " + broker + ", so that it gets no new partitions."
          : "Uncordoning broker " + broker + ", which stays.";
    }
  }

  /** Lowers a pool's replicas past nodes that hold nothing and do not vote. */
  record Shrink(String pool, int replicas) implements ClusterOperation {
    @Override
    public Reason reason() {
      return Reason.SCALING;
    }

    @Override
    public String message() {
      return "Lowering pool %s to %d replicas; the volumes are kept.".formatted(pool, replicas);
    }
  }

  /** Makes Kafka forget a node that is gone. */
  record Unregister(int id, boolean controller) implements ClusterOperation {
    @Override
    public Reason reason() {
      return Reason.SCALING;
    }

    @Override
    public String message() {
      return "Unregistering " + (controller ? "controller " : "broker ") + id + ".";
    }
  }

  /** Sets an internal topic's own min.insync.replicas. */
  record SetMinIsr(String topic, int replicas) implements ClusterOperation {
    @Override
    public Reason reason() {
      return Reason.SCALING;
    }

    @Override
    public String message() {
      return "Setting min.insync.replicas of %s to %d.".formatted(topic, replicas);
    }
  }

  /** Nothing can be done yet. */
  record Wait(Reason reason, String message) implements ClusterOperation {}
}
