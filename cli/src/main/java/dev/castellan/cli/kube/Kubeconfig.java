package dev.castellan.cli.kube;

import dev.castellan.cli.manifest.Manifest;
import dev.castellan.cli.terminal.CommandException;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.impl.BaseClient;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import io.fabric8.kubernetes.client.okhttp.OkHttpClientFactory;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the Kubernetes to talk to, and connects: through kubectl if there is one. */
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
    return Optional.ofNullable(current)
        .flatMap(chosen -> KubectlProxy.start(file, chosen.getName()))
        .map(proxy -> through(proxy, config))
        .orElseGet(() -> direct(file, context));
  }

  private static KubernetesClient through(KubectlProxy proxy, Config chosen) {
    Config config = Config.empty();
    // Errors name this address. kubectl adds the server's path itself.
    config.setMasterUrl(chosen.getMasterUrl().replaceFirst("^(\\w+://[^/]*).*", "$1/"));
    config.setNamespace(chosen.getNamespace());
    // A request waits for the login, which takes as long as the user does.
    config.setRequestTimeout(0);
    KubernetesClient client = build(config, proxy);
    client.adapt(BaseClient.class).addToCloseable(proxy);
    proxy.awaitListening();
    return client;
  }

  private static KubernetesClient direct(@Nullable Path file, @Nullable String context) {
    Config config =
        file == null
            ? Config.autoConfigure(context)
            : Config.fromKubeconfig(context, file.toAbsolutePath().toFile());
    config.setRequestTimeout(30_000);
    return build(config, new OkHttpClientFactory());
  }

  private static KubernetesClient build(Config config, HttpClient.Factory http) {
    config.setRequestRetryBackoffLimit(2);
    return new KubernetesClientBuilder()
        .withKubernetesSerialization(Manifest.JSON)
        .withConfig(config)
        .withHttpClientFactory(http)
        .build();
  }

  private static io.fabric8.kubernetes.api.model.Config parse(File file) {
    try (InputStream text = Files.newInputStream(file.toPath())) {
      return Manifest.JSON.unmarshal(text, io.fabric8.kubernetes.api.model.Config.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Config read(@Nullable Path file, @Nullable String context) {
    Stream<File> files =
        file == null
            ? Config.getKubeconfigFilenames().stream().map(File::new).filter(f -> f.length() > 0)
            : Stream.of(file.toFile());
    Config config = Config.empty();
    // With a token provider, the library does not run the user's exec plugin.
    config.setOauthTokenProvider(() -> "");
    try {
      KubeConfigUtils.merge(
          config,
          context,
          files.map(Kubeconfig::parse).toArray(io.fabric8.kubernetes.api.model.Config[]::new));
      return config;
    } catch (RuntimeException e) {
      throw new CommandException(
          "Cannot read the kubeconfig"
              + (file == null ? "" : " " + file)
              + ". Check it with: kubectl config view");
    }
  }
}
