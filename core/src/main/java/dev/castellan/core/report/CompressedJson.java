package dev.castellan.core.report;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** JSON, gzipped, in base64: ten thousand topics then fit in one Kubernetes object. */
public final class CompressedJson {
  /** Anyone who may ask a question chooses what the operator unpacks. */
  private static final int MAX_UNPACKED_BYTES = 8 << 20;

  private static final int MAX_TOKENS = 1_000_000;

  /** The plugin and the operator may be of different releases. */
  private static final ObjectMapper JSON =
      new ObjectMapper(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxTokenCount(MAX_TOKENS).build())
                  .build())
          .setDefaultPropertyInclusion(JsonInclude.Include.NON_NULL)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private CompressedJson() {}

  public static String pack(Object value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(bytes)) {
      JSON.writeValue(gzip, value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Base64.getEncoder().encodeToString(bytes.toByteArray());
  }

  /** Throws IllegalArgumentException for text that {@link #pack} did not make of such a value. */
  public static <T> T unpack(String text, Class<T> type) {
    try (InputStream gzip =
        new GZIPInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(text)))) {
      byte[] json = gzip.readNBytes(MAX_UNPACKED_BYTES);
      if (gzip.read() >= 0) {
        throw new IllegalArgumentException("it unpacks to more than 8MiB");
      }
      return JSON.readValue(json, type);
    } catch (IOException e) {
      throw new IllegalArgumentException("it is not gzipped JSON of the expected form and size", e);
    }
  }
}
