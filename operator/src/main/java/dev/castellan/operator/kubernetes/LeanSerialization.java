package dev.castellan.operator.kubernetes;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.std.StringDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.castellan.crds.Api;
import dev.castellan.crds.topic.KafkaTopic;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.api.model.WatchEvent;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The client's usual serialization, made cheap enough for thousands of cached KafkaTopics. */
public final class LeanSerialization extends KubernetesSerialization {
  private static final String TOPIC_EVENT =
      "\"object\":{\"apiVersion\":\"%s/%s\",\"kind\":\"KafkaTopic\","
          .formatted(Api.GROUP, Api.VERSION);

  private record TopicEvent(String type, KafkaTopic object) {}

  /** They are most of an object's size, and a write that leaves them out leaves them alone. */
  @JsonIgnoreProperties("managedFields")
  private interface WithoutManagedFields {}

  public LeanSerialization() {
    super(
        new ObjectMapper()
            .addMixIn(ObjectMeta.class, WithoutManagedFields.class)
            .registerModule(new SimpleModule().addDeserializer(String.class, new SharedStrings())),
        false);
    // Searching for kinds would load every one of Kubernetes'. Others are converted when asked for.
    registerKubernetesResource(Status.class);
  }

  /** Reads a KafkaTopic's watch event in one pass, where the client would take three. */
  @Override
  public <T> T unmarshal(String text, Class<T> type) {
    if (type == WatchEvent.class && text.startsWith(TOPIC_EVENT, text.indexOf(',') + 1)) {
      TopicEvent event = super.unmarshal(text, TopicEvent.class);
      return type.cast(new WatchEvent(event.object(), event.type()));
    }
    return super.unmarshal(text, type);
  }

  /** Resources repeat the same kind, namespace, finalizer, reason and message. */
  private static final class SharedStrings extends StringDeserializer {
    private static final long serialVersionUID = 1;
    private static final int SHORT = 32;

    /** By hash. Threads may race, which costs one more copy at worst. */
    private final @Nullable String[] recent = new String[4096];

    @Override
    public @Nullable String deserialize(JsonParser parser, DeserializationContext context)
        throws IOException {
      String text = super.deserialize(parser, context);
      if (text == null || text.length() > SHORT) {
        return text;
      }
      int slot = Math.floorMod(text.hashCode(), recent.length);
      String known = recent[slot];
      if (text.equals(known)) {
        return known;
      }
      recent[slot] = text;
      return text;
    }
  }
}
