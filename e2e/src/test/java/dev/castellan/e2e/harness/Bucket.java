package dev.castellan.e2e.harness;

import java.util.List;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Object;

/** A bucket of the {@link S3Server}. Pods reach it through a proxy, and tests directly. */
public final class Bucket implements AutoCloseable {
  /** The name of the Secret with the credentials. */
  public static final String SECRET = "s3";

  private final S3Client client = S3Server.shared().client();
  private final String name;
  private final S3Proxy proxy;

  public Bucket(String name) {
    this(name, S3Proxy.plain());
  }

  public Bucket(String name, S3Proxy proxy) {
    this.name = name;
    this.proxy = proxy;
    client.createBucket(request -> request.bucket(name));
  }

  public S3Proxy proxy() {
    return proxy;
  }

  /**
   * Puts the credentials in a namespace, and returns the fields of spec.backup or spec.source that
   * lead here, as the inside of a YAML flow mapping.
   */
  public String accessFrom(String namespace) {
    S3Server.shared().applyCredentials(namespace, SECRET);
    return "destination: 's3://%s/kafka', endpoint: '%s', credentialsSecret: %s"
        .formatted(name, proxy.endpoint(), SECRET);
  }

  /** The keys that contain this text, in order. */
  public List<String> keys(String part) {
    return client.listObjectsV2Paginator(request -> request.bucket(name)).contents().stream()
        .map(S3Object::key)
        .filter(key -> key.contains(part))
        .toList();
  }

  public byte[] read(String key) {
    return client.getObjectAsBytes(request -> request.bucket(name).key(key)).asByteArray();
  }

  public void write(String key, byte[] content) {
    client.putObject(request -> request.bucket(name).key(key), RequestBody.fromBytes(content));
  }

  public void delete(String key) {
    client.deleteObject(request -> request.bucket(name).key(key));
  }

  @Override
  public void close() {
    proxy.close();
  }
}
