package dev.castellan.operator.topic;

import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Condition;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.operator.testing.MockApi;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** One KafkaTopic, handled as its user would. */
public record TopicResource(MockApi api, String namespace, String name) {
  /** Creates it or replaces its spec, given as the inside of a YAML flow mapping. */
  public TopicResource apply(String spec) {
    KafkaTopic wanted =
        api.client()
            .getKubernetesSerialization()
            .unmarshal(
                "apiVersion: castellan.dev/v1\nkind: KafkaTopic\nmetadata: {name: %s}\nspec: {%s}"
                    .formatted(name, spec),
                KafkaTopic.class);
    if (handle().get() == null) {
      api.client().resource(wanted).inNamespace(namespace).create();
    } else {
      patch(PatchType.JSON, List.of(Map.of("op", "add", "path", "/spec", "value", wanted.spec())));
    }
    return this;
  }

  public TopicResource annotate(String key, String value) {
    Map<String, String> annotations =
        new HashMap<>(handle().require().getMetadata().getAnnotations());
    annotations.put(key, value);
    patch(
        PatchType.JSON,
        List.of(Map.of("op", "add", "path", "/metadata/annotations", "value", annotations)));
    return this;
  }

  public KafkaTopicStatus status() {
    return handle().require().status();
  }

  public KafkaTopicStatus awaitReady() {
    awaitReason("InSync");
    return status();
  }

  /**
   * Waits until the current generation has this reason and a message with all of these parts, since
   * a message can change under one reason. Returns the message.
   */
  public String awaitReason(String reason, String... parts) {
    AtomicReference<String> message = new AtomicReference<>();
    eventually()
        .untilAsserted(
            () -> {
              Optional<Condition> ready = ready();
              assertThat(ready.map(Condition::reason)).as("%s: %s", name, ready).contains(reason);
              message.set(ready.orElseThrow().message());
              assertThat(parts).allSatisfy(part -> assertThat(message.get()).contains(part));
            });
    return message.get();
  }

  /** The Ready condition, if it describes the current generation. */
  public Optional<Condition> ready() {
    KafkaTopic resource = handle().require();
    return Condition.find(resource.status().conditions(), Condition.READY)
        .filter(ready -> resource.getMetadata().getGeneration().equals(ready.observedGeneration()));
  }

  public void awaitStatus(Consumer<KafkaTopicStatus> assertion) {
    eventually().untilAsserted(() -> assertion.accept(status()));
  }

  /** Waits for an Event whose "Reason: message" has all of these parts. */
  public void awaitEvent(String... parts) {
    eventually()
        .pollInterval(Duration.ofSeconds(1))
        .untilAsserted(
            () -> assertThat(events()).anySatisfy(event -> assertThat(event).contains(parts)));
  }

  public List<String> events() {
    return api.events(namespace, name);
  }

  public TopicResource delete() {
    handle().delete();
    return this;
  }

  public void awaitGone() {
    eventually()
        .untilAsserted(
            () ->
                assertThat(
                        Optional.ofNullable(handle().get()).map(left -> left.status().toString()))
                    .isEmpty());
  }

  public Resource<KafkaTopic> handle() {
    return api.client().resources(KafkaTopic.class).inNamespace(namespace).withName(name);
  }

  private void patch(PatchType type, Object patch) {
    handle().patch(PatchContext.of(type), api.client().getKubernetesSerialization().asJson(patch));
  }
}
