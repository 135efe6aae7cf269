package dev.castellan.backup.store;

import dev.castellan.core.backup.StoreLocation;
import java.io.ByteArrayInputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.ListObjectVersionsResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * The objects below one prefix of a bucket. Keys are relative to that prefix. Every call throws
 * {@link StoreException} once the SDK's own retries have failed.
 */
public final class ObjectStore implements AutoCloseable {
  private static final int RANGE_NOT_SATISFIABLE = 416;
  private static final int NOT_IMPLEMENTED = 501;
  private static final int FIRST_PAGE = 50;
  private static final int PAGE = 1_000;

  private final StoreLocation location;
  private final String bucket;
  private final String root;
  private final S3Client s3;

  /**
   * @param trust null for the public authorities
   */
  public ObjectStore(
      StoreLocation location,
      AwsCredentialsProvider credentials,
      @Nullable TrustManagerFactory trust) {
    this.location = location;
    bucket = location.bucket();
    root = location.prefix();
    Apache5HttpClient.Builder http = Apache5HttpClient.builder().maxConnections(64);
    if (trust != null) {
      http.tlsTrustManagersProvider(trust::getTrustManagers);
    }
    S3ClientBuilder client =
        S3Client.builder()
            .httpClientBuilder(http)
            .credentialsProvider(credentials)
            .region(Region.of(Objects.requireNonNullElse(location.region(), "us-east-1")))
            .overrideConfiguration(calls -> calls.apiCallAttemptTimeout(Duration.ofMinutes(5)))
            // Many stores other than Amazon's refuse chunks and trailing checksums.
            .serviceConfiguration(service -> service.chunkedEncodingEnabled(false))
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED);
    if (location.endpoint() == null) {
      client.crossRegionAccessEnabled(location.region() == null);
    } else {
      client.endpointOverride(URI.create(location.endpoint())).forcePathStyle(true);
    }
    s3 = client.build();
  }

  public StoreLocation location() {
    return location;
  }

  /** The key as a person would give it to an S3 tool. */
  public String url(String key) {
    return "s3://" + bucket + "/" + root + key;
  }

  /** The store refuses bytes that changed on the way. */
  public void put(String key, byte[] bytes) {
    CRC32 crc = new CRC32();
    crc.update(bytes);
    String checksum =
        Base64.getEncoder()
            .encodeToString(ByteBuffer.allocate(4).putInt((int) crc.getValue()).array());
    RequestBody body =
        RequestBody.fromContentProvider(
            () -> new ByteArrayInputStream(bytes), bytes.length, "application/octet-stream");
    call(
        "write",
        key,
        () ->
            s3.putObject(put -> put.bucket(bucket).key(root + key).checksumCRC32(checksum), body));
  }

  /** Empty if there is no such object. */
  public Optional<byte[]> get(String key) {
    return read(key, null);
  }

  /** The first bytes of an object, or all if it is shorter. */
  public Optional<byte[]> getFirst(String key, int bytes) {
    return read(key, "bytes=0-" + (bytes - 1));
  }

  public boolean exists(String key) {
    return call(
        "read",
        key,
        () -> {
          try {
            s3.headObject(head -> head.bucket(bucket).key(root + key));
            return true;
          } catch (NoSuchKeyException absent) {
            return false;
          }
        });
  }

  public void delete(String key) {
    call("delete", key, () -> s3.deleteObject(delete -> delete.bucket(bucket).key(root + key)));
  }

  /** Also deletes the earlier versions that a bucket with versioning keeps. */
  public void erase(String prefix) {
    ParallelRequests.forEach(list(prefix, ""), object -> delete(prefix + object.name()));
    List<ObjectIdentifier> left;
    while (!(left = call("list the versions of", prefix, () -> versions(prefix))).isEmpty()) {
      ParallelRequests.forEach(
          left,
          old ->
              call(
                  "delete the versions of",
                  prefix,
                  () ->
                      s3.deleteObject(
                          delete ->
                              delete.bucket(bucket).key(old.key()).versionId(old.versionId()))));
    }
  }

  /**
   * The objects below a prefix in order of name, read page by page as they are taken.
   *
   * @param after only later names; empty for all
   */
  public Iterable<StoredObject> list(String prefix, String after) {
    ListObjectsV2Request request =
        listing(prefix).startAfter(after.isEmpty() ? null : root + prefix + after).build();
    int skipped = root.length() + prefix.length();
    return () ->
        pages(
            prefix,
            request,
            page ->
                page.contents().stream()
                    .map(
                        o ->
                            new StoredObject(
                                o.key().substring(skipped), o.size(), o.lastModified())));
  }

  /** The names between the prefix and the next slash. */
  public List<String> directories(String prefix) {
    int skipped = root.length() + prefix.length();
    List<String> names = new ArrayList<>();
    pages(prefix, listing(prefix).delimiter("/").build(), page -> page.commonPrefixes().stream())
        .forEachRemaining(
            found -> names.add(found.prefix().substring(skipped, found.prefix().length() - 1)));
    return names;
  }

  @Override
  public void close() {
    s3.close();
  }

  /** The first page. A store without versioning has none. */
  private List<ObjectIdentifier> versions(String prefix) {
    try {
      ListObjectVersionsResponse page =
          s3.listObjectVersions(list -> list.bucket(bucket).prefix(root + prefix));
      return Stream.concat(
              page.versions().stream().map(old -> version(old.key(), old.versionId())),
              page.deleteMarkers().stream().map(old -> version(old.key(), old.versionId())))
          .toList();
    } catch (S3Exception refused) {
      if (refused.statusCode() == NOT_IMPLEMENTED) {
        return List.of();
      }
      throw refused;
    }
  }

  private static ObjectIdentifier version(String key, String id) {
    return ObjectIdentifier.builder().key(key).versionId(id).build();
  }

  private ListObjectsV2Request.Builder listing(String prefix) {
    return ListObjectsV2Request.builder().bucket(bucket).prefix(root + prefix).maxKeys(FIRST_PAGE);
  }

  private <T> Iterator<T> pages(
      String prefix, ListObjectsV2Request first, Function<ListObjectsV2Response, Stream<T>> items) {
    return new Iterator<>() {
      private @Nullable ListObjectsV2Request request = first;
      private Iterator<T> page = Collections.emptyIterator();

      @Override
      public boolean hasNext() {
        while (!page.hasNext() && request != null) {
          ListObjectsV2Request asked = request;
          ListObjectsV2Response answer = call("list", prefix, () -> s3.listObjectsV2(asked));
          page = items.apply(answer).iterator();
          request =
              Boolean.TRUE.equals(answer.isTruncated())
                  ? first.toBuilder()
                      .maxKeys(PAGE)
                      .continuationToken(answer.nextContinuationToken())
                      .build()
                  : null;
        }
        return page.hasNext();
      }

      @Override
      public T next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        return page.next();
      }
    };
  }

  private Optional<byte[]> read(String key, @Nullable String range) {
    return call(
        "read",
        key,
        () -> {
          try {
            return Optional.of(
                s3.getObjectAsBytes(get -> get.bucket(bucket).key(root + key).range(range))
                    .asByteArrayUnsafe());
          } catch (NoSuchKeyException absent) {
            return Optional.empty();
          } catch (S3Exception refused) {
            if (refused.statusCode() == RANGE_NOT_SATISFIABLE) {
              return Optional.of(new byte[0]);
            }
            throw refused;
          }
        });
  }

  private <T> T call(String verb, String key, Supplier<T> request) {
    String failed = "Cannot " + verb + " " + url(key) + ": ";
    try {
      return request.get();
    } catch (S3Exception answer) {
      int status = answer.statusCode();
      boolean refused = status < 500 && status != 408 && !answer.isThrottlingException();
      String code = answer.awsErrorDetails() == null ? null : answer.awsErrorDetails().errorCode();
      throw new StoreException(
          failed
              + "the store answered "
              + status
              + (code == null ? "" : " " + code)
              + (refused
                  ? ". Check the destination, the region, and the credentials and their rights."
                  : "."),
          refused,
          answer);
    } catch (SdkException unreachable) {
      for (Throwable cause = unreachable; cause != null; cause = cause.getCause()) {
        if (cause instanceof CertificateException) {
          throw new StoreException(
              failed
                  + "the store's certificate is not trusted ("
                  + cause.getMessage()
                  + "). Check the endpoint, and that caSecret names a Secret whose ca.crt signs it.",
              true,
              unreachable);
        }
      }
      String sentence = failed + unreachable.rawMessage();
      throw new StoreException(
          sentence.endsWith(".") ? sentence : sentence + ".", false, unreachable);
    }
  }
}
