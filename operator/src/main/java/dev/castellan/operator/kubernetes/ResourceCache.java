package dev.castellan.operator.kubernetes;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.BasicItemStore;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Every resource of one kind in the watched namespaces. Callers must not change the objects. */
public final class ResourceCache<T extends HasMetadata> implements AutoCloseable {
  private static final long PAGE = 500;

  private final List<SharedIndexInformer<T>> informers = new ArrayList<>();

  private ResourceCache() {}

  /** Returns once it is filled. */
  public ResourceCache(
      KubernetesClient client, OperatorSettings settings, InformerFactory factory, Class<T> kind) {
    watched(client, settings, kind, Map.of()).forEach(resources -> fill(factory, resources));
  }

  /**
   * Only the resources with these labels, and unaltered. It fills in the background, since a
   * namespace that is being deleted has lost its RoleBinding, so read directly what it lacks.
   */
  public static <T extends HasMetadata> ResourceCache<T> labelled(
      KubernetesClient client,
      OperatorSettings settings,
      InformerFactory factory,
      Class<T> kind,
      Map<String, String> labels) {
    ResourceCache<T> cache = new ResourceCache<>();
    watched(client, settings, kind, labels)
        .forEach(resources -> cache.informers.add(factory.startInBackground(resources)));
    return cache;
  }

  private static <T extends HasMetadata> List<Informable<T>> watched(
      KubernetesClient client,
      OperatorSettings settings,
      Class<T> kind,
      Map<String, String> labels) {
    var resources = client.resources(kind);
    return settings.watched().isEmpty()
        ? List.of(resources.inAnyNamespace().withLabels(labels))
        : settings.watched().stream()
            .<Informable<T>>map(namespace -> resources.inNamespace(namespace).withLabels(labels))
            .toList();
  }

  private void fill(InformerFactory factory, Informable<T> resources) {
    SharedIndexInformer<T> informer = factory.create(resources.withLimit(PAGE));
    informer.removeNamespaceIndex();
    informer.itemStore(new TrimmingStore<>());
    informers.add(informer);
    informer.run();
  }

  /** "namespace/name". */
  public static String idOf(HasMetadata resource) {
    return Cache.metaNamespaceKeyFunc(resource);
  }

  /**
   * @param id "namespace/name"
   */
  public Optional<T> get(String id) {
    return informers.stream()
        .map(informer -> informer.getStore().getByKey(id))
        .filter(Objects::nonNull)
        .findFirst();
  }

  public List<T> all() {
    return informers.stream().flatMap(informer -> informer.getStore().list().stream()).toList();
  }

  /**
   * Calls the listener for each resource that exists, and then for every change (of status too) and
   * removal. It must not block.
   */
  public void onChange(Consumer<T> listener) {
    var handler =
        new ResourceEventHandler<T>() {
          @Override
          public void onAdd(T resource) {
            listener.accept(resource);
          }

          @Override
          public void onUpdate(T before, T resource) {
            listener.accept(resource);
          }

          @Override
          public void onDelete(T resource, boolean finalStateUnknown) {
            listener.accept(resource);
          }
        };
    informers.forEach(informer -> informer.addEventHandler(handler));
  }

  @Override
  public void close() {
    informers.forEach(SharedIndexInformer::close);
  }

  /**
   * Drops managedFields and kubectl's copy of the manifest. Ours are only ever patched. Keeping
   * them costs the fleet benchmark 19% more memory.
   */
  private static final class TrimmingStore<T extends HasMetadata> extends BasicItemStore<T> {
    TrimmingStore() {
      super(ResourceCache::idOf);
    }

    @Override
    public @Nullable T put(String key, T resource) {
      resource.getMetadata().setManagedFields(List.of());
      resource
          .getMetadata()
          .getAnnotations()
          .remove("kubectl.kubernetes.io/last-applied-configuration");
      return super.put(key, resource);
    }
  }
}
