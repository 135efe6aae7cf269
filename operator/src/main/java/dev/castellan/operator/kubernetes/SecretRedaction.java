package dev.castellan.operator.kubernetes;

import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Takes a Secret's values out of the failure to write it. An admission webhook's answer can quote
 * them, and a password is too short to be told by its look.
 *
 * @param confidential which of the Secret's keys
 */
public record SecretRedaction(Predicate<String> confidential) {

  public KubernetesClientException of(
      KubernetesClientException failure, @Nullable Secret present, Secret wanted) {
    String message = hide(hide(ApiFailures.cause(failure), wanted), present);
    return new KubernetesClientException(
        new StatusBuilder().withCode(failure.getCode()).withMessage(message).build());
  }

  private String hide(String message, @Nullable Secret secret) {
    String hidden = message;
    Map<String, String> data = secret == null ? Map.of() : secret.getData();
    for (Map.Entry<String, String> file : data.entrySet()) {
      if (confidential.test(file.getKey()) && !file.getValue().isEmpty()) {
        String text =
            new String(Base64.getDecoder().decode(file.getValue()), StandardCharsets.UTF_8);
        hidden =
            hidden.replace(file.getValue(), ApiFailures.HIDDEN).replace(text, ApiFailures.HIDDEN);
      }
    }
    return hidden;
  }
}
