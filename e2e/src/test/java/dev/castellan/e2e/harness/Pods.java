package dev.castellan.e2e.harness;

import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Assumptions;

/**
 * Reaches into pods: as processes on the loopback cluster, and through the kubelet on any other. A
 * test that needs more than a kubelet offers is skipped there.
 */
public final class Pods {
  private static final String STATE = System.getenv("LOOPBACK_STATE");

  private Pods() {}

  public static boolean areProcesses() {
    return STATE != null;
  }

  /** The loopback cluster's folder. */
  public static Path state() {
    Assumptions.assumeTrue(areProcesses(), "this needs the pods' own machine");
    return Path.of(STATE);
  }

  /** The words that run a command in a pod. Its working directory is the pod's root. */
  public static String[] enter(String namespace, String pod, String... command) {
    return Command.words(
        areProcesses()
            ? List.of(folder(namespace, pod).resolve("enter").toString())
            : List.of("kubectl", "exec", "-i", "-n", namespace, pod, "--"),
        command);
  }

  public static String log(String namespace, String pod) {
    return areProcesses()
        ? Command.run("cat", folder(namespace, pod).resolve("log").toString())
        : Kubernetes.CLIENT.pods().inNamespace(namespace).withName(pod).getLog();
  }

  public static Path directory(PersistentVolume volume) {
    return state().resolve(volume.getSpec().getHostPath().getPath());
  }

  public static void kill(Pod pod) {
    if (areProcesses()) {
      signal(pod, "KILL");
    } else {
      Kubernetes.CLIENT.resource(pod).withGracePeriod(0).delete();
    }
  }

  /** Deleting the pod as well spares its successor the kubelet's growing back-off. */
  public static void killAndReplace(Pod pod) {
    kill(pod);
    Kubernetes.CLIENT.resource(pod).withGracePeriod(1).delete();
  }

  public static void signal(Pod pod, String signal) {
    process(pod).ifPresent(pid -> Command.attempt("", "kill", "-" + signal, pid.toString()));
  }

  /** The id of the pod's process, if that is still running: ids are used again. */
  public static Optional<Long> process(Pod pod) {
    state();
    return pod.getStatus().getContainerStatuses().stream()
        .filter(container -> container.getState().getRunning() != null)
        .map(container -> Long.valueOf(container.getContainerID().replace("process://", "")))
        .filter(
            pid ->
                Command.attempt("", "readlink", "/proc/" + pid + "/cwd")
                    .out()
                    .contains(pod.getMetadata().getUid()))
        .findFirst();
  }

  /** From now on, the pod never gets what is sent to it from these ports. Zeros end that. */
  public static void dropAnswers(Pod pod, int firstPort, int lastPort) {
    Path ports = folder(pod.getMetadata().getNamespace(), pod.getMetadata().getName());
    try (var file = new RandomAccessFile(ports.resolve("deaf").toFile(), "rw")) {
      file.writeShort(firstPort);
      file.writeShort(lastPort);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** The id of "etcd" or "kube-apiserver". */
  public static long controlPlane(String program) {
    return Long.parseLong(Command.run("cat", state().resolve(program + ".pid").toString()).strip());
  }

  private static Path folder(String namespace, String pod) {
    return state().resolve("pods").resolve(namespace + "_" + pod);
  }
}
