package dev.castellan.e2e.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * MinIO on a loopback port that pods reach. Its objects and its log are in the loopback cluster's
 * folder.
 */
public final class S3Server {
  private static S3Server shared;

  private final String accessKey = "castellan";
  private final String secretKey = UUID.randomUUID().toString();
  private final int port;
  private final S3Client client;

  private S3Server() throws IOException {
    Path state = Pods.state();
    try (ServerSocket free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    ProcessBuilder minio =
        new ProcessBuilder(
                Command.run("e2e/lib/s3-server").strip(),
                "server",
                "--address=127.0.0.1:" + port,
                "--certs-dir=" + state.resolve("s3-certificates"),
                state.resolve("s3").toString())
            .redirectErrorStream(true)
            .redirectOutput(state.resolve("log/s3.log").toFile());
    minio
        .environment()
        .putAll(
            Map.of(
                "MINIO_ROOT_USER",
                accessKey,
                "MINIO_ROOT_PASSWORD",
                secretKey,
                "MINIO_BROWSER",
                "off",
                "MINIO_UPDATE",
                "off"));
    Runtime.getRuntime().addShutdownHook(new Thread(minio.start()::destroyForcibly));
    client =
        S3Client.builder()
            .endpointOverride(URI.create(endpoint()))
            .region(Region.US_EAST_1)
            .forcePathStyle(true)
            .credentialsProvider(
                StaticCredentialsProvider.create(AwsBasicCredentials.create(accessKey, secretKey)))
            .build();
    Wait.until("the S3 server").untilAsserted(client::listBuckets);
  }

  /** Started on first use, and ended with this process. */
  public static synchronized S3Server shared() {
    if (shared == null) {
      try {
        shared = new S3Server();
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }
    return shared;
  }

  public int port() {
    return port;
  }

  public String endpoint() {
    return "http://127.0.0.1:" + port;
  }

  public S3Client client() {
    return client;
  }

  /** Applies a Secret for credentialsSecret. */
  public void applyCredentials(String namespace, String name) {
    Kubernetes.apply(
        namespace,
        """
        apiVersion: v1
        kind: Secret
        metadata: {name: %s}
        stringData: {AWS_ACCESS_KEY_ID: %s, AWS_SECRET_ACCESS_KEY: %s}
        """
            .formatted(name, accessKey, secretKey));
  }
}
