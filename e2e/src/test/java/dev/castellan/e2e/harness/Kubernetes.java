package dev.castellan.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.crds.Condition;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The Kubernetes under test, as its administrator. */
public final class Kubernetes {
  public static final KubernetesClient CLIENT = new KubernetesClientBuilder().build();

  private Kubernetes() {}

  /** Runs kubectl, which must succeed. */
  public static String kubectl(String... arguments) {
    return Command.run(Command.words(List.of("kubectl"), arguments));
  }

  /** Makes sure of a namespace that enforces Pod Security "restricted". */
  public static void namespace(String name, Map<String, String> labels) {
    CLIENT
        .resource(
            new NamespaceBuilder()
                .withNewMetadata()
                .withName(name)
                .withLabels(labels)
                .addToLabels("pod-security.kubernetes.io/enforce", "restricted")
                .endMetadata()
                .build())
        .forceConflicts()
        .serverSideApply();
  }

  public static void apply(String namespace, String yaml) {
    tryApply(namespace, yaml).require();
  }

  public static Command tryApply(String namespace, String yaml) {
    return Command.attempt(yaml, "kubectl", "apply", "-n", namespace, "-f", "-");
  }

  /** The resource now, or null. */
  public static <T extends HasMetadata> T get(Class<T> type, String namespace, String name) {
    return CLIENT.resources(type).inNamespace(namespace).withName(name).get();
  }

  /** Applies a JSON merge patch, written as JSON or YAML. */
  public static <T extends HasMetadata> void patch(
      Class<T> type, String namespace, String name, String patch) {
    var serialization = CLIENT.getKubernetesSerialization();
    CLIENT
        .resources(type)
        .inNamespace(namespace)
        .withName(name)
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            serialization.unmarshal(patch, JsonNode.class).toString());
  }

  public static <T extends HasMetadata> void annotate(
      Class<T> type, String namespace, String name, String annotation, String value) {
    patch(
        type,
        namespace,
        name,
        CLIENT
            .getKubernetesSerialization()
            .asJson(Map.of("metadata", Map.of("annotations", Map.of(annotation, value)))));
  }

  /** Asks for the deletion, and does not wait for it. */
  public static <T extends HasMetadata> void delete(Class<T> type, String namespace, String name) {
    CLIENT.resources(type).inNamespace(namespace).withName(name).delete();
  }

  public static <T extends HasMetadata> void awaitGone(
      Class<T> type, String namespace, String name) {
    Wait.until(name + " to go")
        .untilAsserted(() -> assertThat(get(type, namespace, name)).isNull());
  }

  /** Waits until Ready describes the latest generation with this reason, and returns it. */
  public static <T extends HasMetadata> Condition awaitReason(
      Class<T> type, String namespace, String name, String reason) {
    return awaitCondition(type, namespace, name, ready -> ready.reason().equals(reason));
  }

  public static <T extends HasMetadata> T awaitReady(Class<T> type, String namespace, String name) {
    awaitCondition(type, namespace, name, Condition::holds);
    return get(type, namespace, name);
  }

  /** Waits until Ready describes the latest generation and passes the test, and returns it. */
  public static <T extends HasMetadata> Condition awaitCondition(
      Class<T> type, String namespace, String name, Predicate<Condition> test) {
    return Wait.until(namespace + "/" + name)
        .until(() -> ready(get(type, namespace, name)), ready -> ready.filter(test).isPresent())
        .orElseThrow();
  }

  /** The Ready condition, if it describes the latest generation. */
  public static Optional<Condition> ready(HasMetadata resource) {
    var serialization = CLIENT.getKubernetesSerialization();
    return serialization
        .convertValue(resource, JsonNode.class)
        .at("/status/conditions")
        .valueStream()
        .map(node -> serialization.convertValue(node, Condition.class))
        .filter(
            condition ->
                condition.type().equals(Condition.READY)
                    && resource
                        .getMetadata()
                        .getGeneration()
                        .equals(condition.observedGeneration()))
        .findFirst();
  }

  /** The Events about a resource, each as "Reason: message". */
  public static List<String> events(String namespace, String name) {
    return CLIENT
        .v1()
        .events()
        .inNamespace(namespace)
        .withField("involvedObject.name", name)
        .list()
        .getItems()
        .stream()
        .map(event -> event.getReason() + ": " + event.getMessage())
        .toList();
  }

  /** Waits for an Event about a resource that holds all of the words, and returns it. */
  public static String awaitEvent(String namespace, String name, String... words) {
    Predicate<String> matches = event -> Stream.of(words).allMatch(event::contains);
    return Wait.until("an Event with " + List.of(words))
        .until(() -> events(namespace, name), events -> events.stream().anyMatch(matches))
        .stream()
        .filter(matches)
        .findFirst()
        .orElseThrow();
  }
}
