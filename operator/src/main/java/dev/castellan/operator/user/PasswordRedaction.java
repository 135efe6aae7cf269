package dev.castellan.operator.user;

import dev.castellan.operator.kubernetes.ApiFailures;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes passwords, which are too short to be told by their look, out of an API failure. */
final class PasswordRedaction {
  private PasswordRedaction() {}

  static KubernetesClientException of(
      KubernetesClientException failure, @Nullable Secret present, Secret wanted) {
    String message = hide(hide(ApiFailures.cause(failure), wanted), present);
    return new KubernetesClientException(
        new StatusBuilder().withCode(failure.getCode()).withMessage(message).build());
  }

  private static String hide(String message, @Nullable Secret secret) {
    String hidden = message;
    Map<String, String> data = secret == null ? Map.of() : secret.getData();
    for (Map.Entry<String, String> file : data.entrySet()) {
      if (file.getKey().endsWith("password") && !file.getValue().isEmpty()) {
        String text =
            new String(Base64.getDecoder().decode(file.getValue()), StandardCharsets.UTF_8);
        hidden =
            hidden.replace(file.getValue(), ApiFailures.HIDDEN).replace(text, ApiFailures.HIDDEN);
      }
    }
    return hidden;
  }
}
