package dev.castellan.cli.kube;

import dev.castellan.cli.terminal.CommandException;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Chooses the Kubernetes to talk to, as kubectl does. */
public final class Kubeconfig {
  private Kubeconfig() {}

  /** A client for the context, from the file or else from KUBECONFIG and ~/.kube/config. */
  public static KubernetesClient connect(@Nullable Path file, @Nullable String context) {
    Config config = read(file, context);
    NamedContext current = config.getCurrentContext();
    // The library falls back to the current context, which could be production.
    if (context != null && (current == null || !context.equals(current.getName()))) {
      throw new CommandException(
          "The kubeconfig has no context "
              + context
              + ". List them with: kubectl config get-contexts");
    }
    if (current == null && (file != null || System.getenv("KUBERNETES_SERVICE_HOST") == null)) {
      throw new CommandException(
          "No Kubernetes is configured. Set KUBECONFIG, or give --kubeconfig or --context.");
    }
    config.setRequestRetryBackoffLimit(2);
    config.setRequestTimeout(30_000);
    return new KubernetesClientBuilder().withConfig(config).build();
  }

  private static Config read(@Nullable Path file, @Nullable String context) {
    try {
      return file == null
          ? Config.autoConfigure(context)
          : Config.fromKubeconfig(
              context, Files.readString(file), file.toAbsolutePath().toString());
    } catch (IOException | RuntimeException e) {
      throw new CommandException(
          "Cannot read the kubeconfig"
              + (file == null ? "" : " " + file)
              + ". Check it with: kubectl config view");
    }
  }
}
