package dev.castellan.operator.kubernetes;

import dev.castellan.core.text.PrintableText;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Escapes every string of a status. One control character in one resource makes {@code kubectl get
 * -o yaml} fail for the whole list, so this is not left to those who fill in the fields.
 */
final class StatusSanitizer {
  private static final ClassValue<List<RecordComponent>> COMPONENTS =
      new ClassValue<>() {
        @Override
        protected List<RecordComponent> computeValue(Class<?> type) {
          return List.of(type.getRecordComponents());
        }
      };

  private StatusSanitizer() {}

  @SuppressWarnings("unchecked")
  static <S> S of(S status) {
    try {
      return (S) Objects.requireNonNull(escape(status));
    } catch (ReflectiveOperationException failure) {
      throw new IllegalArgumentException("A status must consist of public records", failure);
    }
  }

  /** What needs no change is returned itself, since thousands of statuses share their parts. */
  private static @Nullable Object escape(@Nullable Object value)
      throws ReflectiveOperationException {
    if (value instanceof String text) {
      return PrintableText.of(text);
    }
    if (value instanceof List<?> list) {
      List<@Nullable Object> escaped = escapeAll(list);
      return escaped.equals(list) ? list : escaped;
    }
    if (value instanceof Map<?, ?> map) {
      Map<@Nullable Object, @Nullable Object> escaped = new LinkedHashMap<>();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        escaped.put(escape(entry.getKey()), escape(entry.getValue()));
      }
      return escaped.equals(map) ? map : escaped;
    }
    return value instanceof Record ? escapeRecord(value) : value;
  }

  private static Object escapeRecord(Object value) throws ReflectiveOperationException {
    List<RecordComponent> components = COMPONENTS.get(value.getClass());
    List<@Nullable Object> fields = new ArrayList<>();
    for (RecordComponent component : components) {
      fields.add(component.getAccessor().invoke(value));
    }
    List<@Nullable Object> escaped = escapeAll(fields);
    if (escaped.equals(fields)) {
      return value;
    }
    Class<?>[] types = new Class<?>[components.size()];
    Arrays.setAll(types, i -> components.get(i).getType());
    return value.getClass().getConstructor(types).newInstance(escaped.toArray());
  }

  private static List<@Nullable Object> escapeAll(List<? extends @Nullable Object> values)
      throws ReflectiveOperationException {
    List<@Nullable Object> escaped = new ArrayList<>(values.size());
    for (Object value : values) {
      escaped.add(escape(value));
    }
    return escaped;
  }
}
