package dev.castellan.loopback;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.net.HttpURLConnection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** The objects that the stand-in watches. They may be stale, so every part runs again and again. */
final class Cache implements ResourceEventHandler<HasMetadata> {
  private static final List<Class<? extends HasMetadata>> KINDS =
      List.of(
          Node.class,
          Pod.class,
          Service.class,
          ConfigMap.class,
          Secret.class,
          PersistentVolume.class,
          PersistentVolumeClaim.class);

  private final Map<Class<?>, SharedIndexInformer<? extends HasMetadata>> informers =
      new HashMap<>();
  private final Semaphore changes = new Semaphore(0);

  Cache(KubernetesClient client) {
    KINDS.forEach(
        kind -> informers.put(kind, client.resources(kind).inAnyNamespace().inform(this)));
  }

  <T extends HasMetadata> List<T> all(Class<T> kind) {
    return informers.get(kind).getStore().list().stream().map(kind::cast).toList();
  }

  /** The namespace is null for a kind that has none. */
  <T extends HasMetadata> Optional<T> get(Class<T> kind, String namespace, String name) {
    String key = namespace == null ? name : namespace + "/" + name;
    return Optional.ofNullable(kind.cast(informers.get(kind).getStore().getByKey(key)));
  }

  /** The pods in the object's namespace that have all of these labels. */
  List<Pod> pods(HasMetadata beside, Map<String, String> labels) {
    return all(Pod.class).stream()
        .filter(pod -> pod.getMetadata().getNamespace().equals(beside.getMetadata().getNamespace()))
        .filter(pod -> pod.getMetadata().getLabels().entrySet().containsAll(labels.entrySet()))
        .toList();
  }

  /** A failure with one object does not keep the others waiting. */
  <T extends HasMetadata> void each(Class<T> kind, Consumer<T> step) {
    all(kind).forEach(object -> attempt(() -> step.accept(object)));
  }

  static void attempt(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException failure) {
      int code = failure instanceof KubernetesClientException refusal ? refusal.getCode() : 0;
      if (code != HttpURLConnection.HTTP_CONFLICT && code != HttpURLConnection.HTTP_NOT_FOUND) {
        LoggerFactory.getLogger(Cache.class).warn("A step failed, and will be repeated", failure);
      }
    }
  }

  void wake() {
    changes.release();
  }

  void awaitChange() throws InterruptedException {
    changes.tryAcquire(500, TimeUnit.MILLISECONDS);
    changes.drainPermits();
  }

  @Override
  public void onAdd(HasMetadata object) {
    wake();
  }

  @Override
  public void onUpdate(HasMetadata before, HasMetadata after) {
    wake();
  }

  @Override
  public void onDelete(HasMetadata object, boolean finalStateUnknown) {
    wake();
  }
}
