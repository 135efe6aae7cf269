package dev.castellan.operator.connect;

import dev.castellan.core.connect.WorkerDiagnosis;
import dev.castellan.core.connect.WorkerRollPlanner;
import dev.castellan.core.workload.DeferredRestarts;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.connect.ConnectNames;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.LeaderLease;
import dev.castellan.operator.workload.StatefulSetEvents;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Clock;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/** Takes the next step of a roll, and says how the workers are. */
record WorkerRoller(KubernetesClient client, EventRecorder events, LeaderLease lease, Clock clock) {
  /**
   * @param mayRestart false holds the roll
   */
  ReadyCondition advance(
      KafkaConnect connect,
      StatefulSet set,
      List<Pod> all,
      boolean mayRestart,
      DeferredRestarts deferred) {
    // Until then, a pod that is deleted could come back as it was.
    if (set.getStatus() == null
        || !Objects.equals(
            set.getStatus().getObservedGeneration(), set.getMetadata().getGeneration())) {
      return new ReadyCondition(Reason.UPDATING, "Waiting for Kubernetes to read the StatefulSet.");
    }
    String revision = revision(set);
    // Those that wait for the window are ready, so the roll need not know of them.
    List<Pod> pods = all.stream().filter(pod -> !deferred.holds(pod, set)).toList();
    List<String> held =
        all.stream()
            .filter(pod -> deferred.holds(pod, set))
            .map(pod -> pod.getMetadata().getName())
            .toList();
    List<String> wanted =
        IntStream.range(0, connect.spec().workers())
            .mapToObj(ConnectNames.of(connect)::pod)
            .filter(name -> !held.contains(name))
            .toList();
    long outdated =
        pods.stream().filter(pod -> WorkerRollPlanner.isOutdated(pod, revision)).count();
    WorkerRollPlanner.Step step = WorkerRollPlanner.plan(wanted, pods, revision, clock.instant());
    if (step instanceof WorkerRollPlanner.Remove remove) {
      String name = remove.pod().getMetadata().getName();
      client.resource(remove.pod()).withGracePeriod(0).delete();
      events.warning(
          connect, "WorkerRemoved", "Removed the pod " + name + ", whose Node did not stop it.");
      return waitFor(name, set, pods, outdated);
    }
    if (step instanceof WorkerRollPlanner.Restart restart) {
      String name = restart.pod().getMetadata().getName();
      if (mayRestart && lease.confirm()) {
        client.resource(restart.pod()).lockResourceVersion().delete();
        events.normal(
            connect, "WorkerRestarted", "Restarted the pod " + name + ", which was outdated.");
      }
      return new ReadyCondition(
          Reason.ROLLING, "Restarting the pod %s. Outdated pods: %d.".formatted(name, outdated));
    }
    if (step instanceof WorkerRollPlanner.Wait wait) {
      return waitFor(wait.pod(), set, pods, outdated);
    }
    if (connect.spec().workers() == 0) {
      return new ReadyCondition(Reason.IN_SYNC, "spec.replicas is 0, so no connector runs.");
    }
    int waiting = deferred.renewalWaits() ? all.size() : held.size();
    return new ReadyCondition(
        Reason.IN_SYNC,
        "Every worker is ready." + (waiting == 0 ? "" : " " + deferred.describe(waiting)));
  }

  static String revision(StatefulSet set) {
    return String.valueOf(
        set.getSpec().getTemplate().getMetadata().getAnnotations().get(WorkerRollPlanner.REVISION));
  }

  private ReadyCondition waitFor(String name, StatefulSet set, List<Pod> pods, long outdated) {
    Optional<ReadyCondition> fault =
        pods.stream().noneMatch(pod -> pod.getMetadata().getName().equals(name))
            ? StatefulSetEvents.creationFailure(client, set, "the KafkaConnect's")
            : pods.stream()
                .filter(pod -> !WorkerRollPlanner.isOutdated(pod, revision(set)))
                .flatMap(pod -> WorkerDiagnosis.fault(pod).stream())
                .findFirst();
    return fault.orElseGet(
        () ->
            outdated > 0
                ? new ReadyCondition(
                    Reason.ROLLING,
                    "Waiting for the pod %s. Outdated pods: %d.".formatted(name, outdated))
                : new ReadyCondition(
                    Reason.WAITING_FOR_WORKERS,
                    "Waiting for the pod %1$s. If this lasts, see `kubectl logs %1$s`."
                        .formatted(name)));
  }
}
