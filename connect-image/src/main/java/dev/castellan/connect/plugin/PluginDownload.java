package dev.castellan.connect.plugin;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.UnresolvedAddressException;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HexFormat;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Downloads a plugin's archive, and checks it before anything reads it. */
final class PluginDownload {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  private PluginDownload() {}

  static Path fetch(String url, String sha256, PluginDirectory plugin)
      throws IOException, InterruptedException {
    // A login or a signed query must not reach status.
    String shown = url.replaceFirst("[?#].*", "").replaceFirst("//[^/]*@", "//");
    MessageDigest digest = DigestUtils.getSha256Digest();
    Path file;
    try {
      HttpResponse<InputStream> response =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .followRedirects(HttpClient.Redirect.NORMAL)
              .connectTimeout(TIMEOUT)
              .build()
              .send(
                  HttpRequest.newBuilder(URI.create(url)).timeout(TIMEOUT).build(),
                  HttpResponse.BodyHandlers.ofInputStream());
      try (InputStream body = new DigestInputStream(response.body(), digest)) {
        if (response.statusCode() != HttpURLConnection.HTTP_OK) {
          throw new PluginException(
              "the download of %s failed with HTTP status %d. Check its url."
                  .formatted(shown, response.statusCode()));
        }
        file = plugin.saveDownload(body);
      }
    } catch (IllegalArgumentException malformed) {
      throw new PluginException(shown + " is not a valid URL. Check its url.");
    } catch (PluginException explained) {
      throw explained;
    } catch (IOException failure) {
      throw new PluginException(
          "the download of %s failed (%s). Check its url, and that the pod may reach it."
              .formatted(shown, describe(failure)));
    }
    String found = HexFormat.of().formatHex(digest.digest());
    if (!found.equalsIgnoreCase(sha256)) {
      throw new PluginException(
          "the checksum of %s is %s, but its sha256 is %s. Correct the url, or the sha256 if you trust that file."
              .formatted(shown, found, sha256));
    }
    return file;
  }

  /** The JDK's client reports an unknown host and a refused connection without a message. */
  private static String describe(IOException failure) {
    if (ExceptionUtils.indexOfType(failure, UnresolvedAddressException.class) >= 0) {
      return "unknown host";
    }
    return failure.getMessage() == null ? "cannot connect" : failure.getMessage();
  }
}
