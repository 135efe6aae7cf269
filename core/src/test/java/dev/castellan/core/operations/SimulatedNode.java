package dev.castellan.core.operations;

import java.util.Random;
import org.apache.kafka.common.Uuid;

/**
 * One node id of a simulated cluster: its pod, if it has one, and its volume, which outlives pods.
 */
final class SimulatedNode {
  /** Pods of this revision never start Kafka. */
  static final int CRASHES = -1;

  /** Pods of this revision run but never serve. */
  static final int HANGS = -2;

  final int id;
  final SimulatedPool pool;
  final int ordinal;
  ObservedNode.State state = ObservedNode.State.ABSENT;
  int revision;
  Uuid directory;

  /** Ticks for which its Kubernetes node is away, and the pod cannot start. */
  int awayFor;

  /** Ticks for which it runs but falls behind. */
  int lagsFor;

  /** Ticks for which Kafka has yet to notice that it died. */
  int unnoticedFor;

  /** Ticks for which DNS may give others the address of its previous pod. */
  int staleFor;

  boolean followsLog;

  SimulatedNode(SimulatedPool pool, int ordinal) {
    this.id = pool.firstId + ordinal;
    this.pool = pool;
    this.ordinal = ordinal;
    this.directory = new Uuid(id, 0);
  }

  /** Whether Kafka's process works. */
  boolean alive() {
    return revision >= 0
        && (state == ObservedNode.State.STARTING || state == ObservedNode.State.READY);
  }

  boolean wanted() {
    return ordinal < pool.wanted;
  }

  void stop(ObservedNode.State next, int unnoticed) {
    unnoticedFor = alive() ? unnoticed : unnoticedFor;
    state = next;
    followsLog = false;
  }

  void loseVolume() {
    directory = new Uuid(id, directory.getLeastSignificantBits() + 1);
  }

  /** What the StatefulSet controller and the kubelet do in one tick. */
  void tick(Random random, int template, boolean quorumUp) {
    awayFor = Math.max(0, awayFor - 1);
    staleFor = Math.max(0, staleFor - 1);
    lagsFor = Math.max(0, lagsFor - 1);
    unnoticedFor = Math.max(0, unnoticedFor - 1);
    followsLog = alive() && lagsFor == 0 && (followsLog || random.nextBoolean());
    if (ordinal >= pool.replicas
        && state != ObservedNode.State.ABSENT
        && state != ObservedNode.State.TERMINATING) {
      stop(ObservedNode.State.TERMINATING, 0);
    } else if (random.nextBoolean()) {
      state =
          switch (state) {
            case TERMINATING -> ObservedNode.State.ABSENT;
            case ABSENT -> {
              revision = template;
              staleFor = 10;
              yield ordinal < pool.replicas ? ObservedNode.State.STUCK : state;
            }
            case STUCK ->
                revision == CRASHES || awayFor + unnoticedFor > 0
                    ? state
                    : ObservedNode.State.STARTING;
            case STARTING -> followsLog && quorumUp ? ObservedNode.State.READY : state;
            case READY -> state;
          };
    }
  }
}
