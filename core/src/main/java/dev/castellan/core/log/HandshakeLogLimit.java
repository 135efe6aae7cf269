package dev.castellan.core.log;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Admits each of Kafka's lines about a failed TLS handshake or login once a minute, for each peer,
 * listener and cause. The filters that come with Log4j and Logback cannot tell peers apart.
 */
public final class HandshakeLogLimit {
  private static final long INTERVAL_MS = Duration.ofMinutes(1).toMillis();

  /** A peer can choose part of a line, so both are bounded. The oldest line is forgotten first. */
  private static final int MAX_LINES = 4096;

  private static final int MAX_LINE_LENGTH = 400;

  /** On a server a channel's id starts with the listener's address, whose port is kept. */
  private static final String CHANNEL = " \\(channelId=(?:[^-\\s]*:(\\d+)-)?[^)]*\\)";

  /**
   * Found in a message followed by a line with its exception. The groups hold what stays the same
   * from one attempt to the next.
   */
  private static final List<Pattern> FAILURES =
      List.of(
              "(Failed (?:re-)?authentication with \\S+)" + CHANNEL + "(.*)",
              // A client without SASL, and one with TLS, on a listener that expects otherwise.
              // And one that retries until the broker has read its OAuth provider's keys.
              "(Unexpected error from \\S+)"
                  + CHANNEL
                  + ".*\n.*(during SASL handshake|InvalidReceiveException|OAuth (?:token|provider))",
              "Connection to node \\S+ (\\S+ failed authentication due to: .*)",
              "(Failed to send the following request due to authentication error).*?(destination=[^,]*)",
              "(destination=\\S+).*( failed due to authentication error)",
              "(failed due to authentication error with controller.*)",
              "(Unable to send broker heartbeat|RegistrationResponseHandler).* authentication e",
              // The quorum's name for a failed handshake.
              "(Unexpected error NETWORK_EXCEPTION in \\w+ response).*(source=\\S+)",
              "^(\\[ReplicaFetcher [^\\]]*\\] Error \\w+ \\w+).*\n(.*AuthenticationException.*)")
          .stream()
          .map(Pattern::compile)
          .toList();

  /** What a client also logs at each attempt. Limited only on a thread whose handshakes fail. */
  private static final Pattern RETRY =
      Pattern.compile(
          "(Node \\S+ disconnected"
              + "|Client requested (?:disconnect|connection close) from node \\S+"
              + "|Connection to node .* could not be established"
              + "|Recorded new KRaft controller.*"
              + "|sendControllerRegistration: attempting)");

  private final Map<String, Long> admittedAt = new LinkedHashMap<>();
  private final ThreadLocal<@Nullable Long> failedAt = new ThreadLocal<>();

  /**
   * To be called on the thread that logs.
   *
   * @param exception the class and message of the line's exception, or empty
   */
  public boolean admits(String message, String exception, long nowMs) {
    String text = message + "\n" + exception;
    for (Pattern failure : FAILURES) {
      Optional<String> line = find(failure, text);
      if (line.isPresent()) {
        failedAt.set(nowMs);
        return isDue(line.get(), nowMs);
      }
    }
    return !isRecent(failedAt.get(), nowMs)
        || find(RETRY, text).map(line -> isDue(line, nowMs)).orElse(true);
  }

  private synchronized boolean isDue(String line, long nowMs) {
    if (isRecent(admittedAt.get(line), nowMs)) {
      return false;
    }
    admittedAt.remove(line);
    admittedAt.put(line, nowMs);
    if (admittedAt.size() > MAX_LINES) {
      admittedAt.remove(admittedAt.keySet().iterator().next());
    }
    return true;
  }

  /** Either way round, since the clock may be set back. */
  private static boolean isRecent(@Nullable Long thenMs, long nowMs) {
    return thenMs != null && Math.abs(nowMs - thenMs) < INTERVAL_MS;
  }

  private static Optional<String> find(Pattern pattern, String text) {
    Matcher found = pattern.matcher(text);
    if (!found.find()) {
      return Optional.empty();
    }
    String line =
        IntStream.rangeClosed(1, found.groupCount())
            .mapToObj(found::group)
            .collect(Collectors.joining(" "));
    return Optional.of(line.substring(0, Math.min(line.length(), MAX_LINE_LENGTH)));
  }
}
