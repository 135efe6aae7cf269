package dev.castellan.loopback;

import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Deletes what has lost its owner, and empties namespaces that are being deleted. */
final class Garbage {
  private static final String FOREGROUND = "foregroundDeletion";
  private static final String ORPHAN = "orphan";
  private static final List<String> GROUPS =
      List.of("castellan.dev/v1", "apps/v1", "policy/v1", "networking.k8s.io/v1", "v1");

  private final KubernetesClient client;
  private final Cache cache;
  private Instant due = Instant.MIN;

  Garbage(KubernetesClient client, Cache cache) {
    this.client = client;
    this.cache = cache;
  }

  void collect() {
    if (Instant.now().isBefore(due)) {
      return;
    }
    due = Instant.now().plusSeconds(1);
    cache.followDefinitions();
    Map<OwnerReference, List<HasMetadata>> dependents = new HashMap<>();
    for (HasMetadata object : cache.everything().toList()) {
      for (OwnerReference owner : object.getMetadata().getOwnerReferences()) {
        dependents.computeIfAbsent(owner, key -> new ArrayList<>()).add(object);
      }
    }
    Map<String, HasMetadata> known =
        cache
            .everything()
            .collect(Collectors.toMap(object -> object.getMetadata().getUid(), object -> object));
    dependents.forEach(
        (owner, owned) -> Cache.attempt(() -> follow(owner, known.get(owner.getUid()), owned)));
    Set<String> owners =
        dependents.keySet().stream().map(OwnerReference::getUid).collect(Collectors.toSet());
    known.values().stream()
        .filter(object -> !owners.contains(object.getMetadata().getUid()))
        .forEach(object -> Cache.attempt(() -> release(object)));
    cache.each(Namespace.class, this::empty);
  }

  private void follow(OwnerReference reference, HasMetadata cached, List<HasMetadata> owned) {
    // The cache may not hold a new owner yet.
    HasMetadata owner =
        cached != null
            ? cached
            : client
                .genericKubernetesResources(
                    new ResourceDefinitionContext.Builder()
                        .withGroup(reference.getApiVersion().split("/")[0])
                        .withVersion("v1")
                        .withKind(reference.getKind())
                        .withNamespaced(true)
                        .build())
                .inNamespace(owned.get(0).getMetadata().getNamespace())
                .withName(reference.getName())
                .get();
    boolean gone = owner == null || !owner.getMetadata().getUid().equals(reference.getUid());
    for (HasMetadata object : owned) {
      if (gone || owner.hasFinalizer(FOREGROUND)) {
        deleteIfStillOwned(object, reference);
      } else if (owner.hasFinalizer(ORPHAN)) {
        client
            .resource(object)
            .accept(orphan -> orphan.getMetadata().getOwnerReferences().remove(reference));
      }
    }
  }

  private void deleteIfStillOwned(HasMetadata object, OwnerReference reference) {
    Resource<HasMetadata> resource = client.resource(object);
    HasMetadata now = object.isMarkedForDeletion() ? null : resource.get();
    if (now != null && now.hasOwnerReferenceFor(reference.getUid())) {
      resource.withPropagationPolicy(DeletionPropagation.BACKGROUND).delete();
    }
  }

  /** Lets an object go that waited for its dependents and has none. */
  private void release(HasMetadata object) {
    if (object.hasFinalizer(FOREGROUND) || object.hasFinalizer(ORPHAN)) {
      client
          .resource(object)
          .accept(waiting -> waiting.getFinalizers().removeAll(List.of(FOREGROUND, ORPHAN)));
    }
  }

  private void empty(Namespace namespace) {
    if (!namespace.isMarkedForDeletion()) {
      return;
    }
    String name = namespace.getMetadata().getName();
    boolean empty = true;
    for (ResourceDefinitionContext kind : GROUPS.stream().flatMap(this::kinds).toList()) {
      var objects = client.genericKubernetesResources(kind).inNamespace(name);
      if (!objects.list().getItems().isEmpty()) {
        objects.delete();
        empty = false;
      }
    }
    if (empty) {
      client.raw(
          "/api/v1/namespaces/" + name + "/finalize",
          "PUT",
          new NamespaceBuilder(namespace).withNewSpec().endSpec().build());
    }
  }

  private Stream<ResourceDefinitionContext> kinds(String group) {
    return Stream.ofNullable(client.getApiResources(group))
        .flatMap(list -> list.getResources().stream())
        .filter(kind -> kind.getNamespaced() && kind.getVerbs().contains("deletecollection"))
        .map(kind -> ResourceDefinitionContext.fromApiResource(group, kind));
  }
}
