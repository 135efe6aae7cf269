package dev.castellan.operator.kube;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.std.StringDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one copy of each short text. Thousands of cached resources repeat the same kind, namespace,
 * finalizer, reason and message.
 */
public final class SharedStrings extends StringDeserializer {
  private static final long serialVersionUID = 1;
  private static final int SHORT = 32;

  private SharedStrings() {}

  /** The client's usual serialization, reading strings this way. */
  public static KubernetesSerialization serialization() {
    SimpleModule module = new SimpleModule().addDeserializer(String.class, new SharedStrings());
    return new KubernetesSerialization(new ObjectMapper().registerModule(module), true);
  }

  @Override
  public @Nullable String deserialize(JsonParser parser, DeserializationContext context)
      throws IOException {
    String text = super.deserialize(parser, context);
    return text == null || text.length() > SHORT ? text : text.intern();
  }
}
