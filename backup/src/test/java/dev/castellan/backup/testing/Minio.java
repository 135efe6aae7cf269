package dev.castellan.backup.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import dev.castellan.backup.store.ObjectStore;
import dev.castellan.broker.testing.FreePorts;
import dev.castellan.core.backup.StoreLocation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.utils.Utils;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ObjectVersion;

/** A real S3 server on loopback, which all tests of a JVM share. */
public final class Minio {
  public static final String ACCESS_KEY = "castellan";
  public static final String SECRET_KEY = "castellan-test";
  private static final AwsCredentialsProvider CREDENTIALS =
      StaticCredentialsProvider.create(AwsBasicCredentials.create(ACCESS_KEY, SECRET_KEY));
  private static final String BUCKET = "backups";
  private static Minio shared;

  private final int port = FreePorts.next();
  private final AtomicInteger prefixes = new AtomicInteger();
  private final S3Client s3;

  private Minio() throws IOException {
    Process install =
        new ProcessBuilder("../e2e/lib/s3-server")
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    String program = new String(install.getInputStream().readAllBytes(), UTF_8).strip();
    Path root = Files.createTempDirectory("castellan-minio");
    ProcessBuilder command =
        new ProcessBuilder(
                program,
                "server",
                "--quiet",
                "--address",
                "127.0.0.1:" + port,
                "--certs-dir",
                root + "/certs",
                root + "/data")
            .redirectErrorStream(true)
            .redirectOutput(root.resolve("log").toFile());
    command
        .environment()
        .putAll(
            Map.of(
                "MINIO_ROOT_USER",
                ACCESS_KEY,
                "MINIO_ROOT_PASSWORD",
                SECRET_KEY,
                "MINIO_BROWSER",
                "off",
                "MINIO_UPDATE",
                "off",
                "MINIO_API_ODIRECT",
                "off",
                "MINIO_API_REQUESTS_MAX",
                "256",
                "MINIO_CI_CD",
                "on"));
    Process server = command.start();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(server, root)));
    s3 =
        S3Client.builder()
            .endpointOverride(URI.create(endpoint(port)))
            .forcePathStyle(true)
            .region(Region.US_EAST_1)
            .credentialsProvider(CREDENTIALS)
            .build();
    await().atMost(Duration.ofMinutes(2)).ignoreExceptions().until(() -> s3.listBuckets() != null);
    s3.createBucket(create -> create.bucket(BUCKET));
  }

  public static synchronized Minio shared() {
    if (shared == null) {
      try {
        shared = new Minio();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return shared;
  }

  public int port() {
    return port;
  }

  /** A prefix that no other test has. */
  public ObjectStore newStore() {
    return store("s3://" + BUCKET + "/test-" + prefixes.incrementAndGet(), port);
  }

  /** A bucket of its own, which keeps earlier versions. */
  public ObjectStore newVersionedStore() {
    String bucket = "versioned-" + prefixes.incrementAndGet();
    s3.createBucket(create -> create.bucket(bucket));
    s3.putBucketVersioning(
        put ->
            put.bucket(bucket).versioningConfiguration(versioning -> versioning.status("Enabled")));
    return store("s3://" + bucket, port);
  }

  /** The key of every version in a store's bucket. */
  public List<String> versions(ObjectStore store) {
    return s3.listObjectVersions(list -> list.bucket(store.location().bucket())).versions().stream()
        .map(ObjectVersion::key)
        .toList();
  }

  /** A destination through any loopback port, such as a proxy's. */
  public static ObjectStore store(String destination, int port) {
    return new ObjectStore(
        new StoreLocation(destination, endpoint(port), "us-east-1"), CREDENTIALS, null);
  }

  private static String endpoint(int port) {
    return "http://127.0.0.1:" + port;
  }

  private static void stop(Process server, Path root) {
    server.destroyForcibly().onExit().join();
    try {
      Utils.delete(root.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
