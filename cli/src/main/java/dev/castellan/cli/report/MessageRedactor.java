package dev.castellan.cli.report;

import dev.castellan.core.connector.FailureText;
import java.util.Collection;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Takes credentials and records out of one message of a status, an Event or a log. */
final class MessageRedactor {
  static final String HIDDEN = "[hidden]";

  /** Words in the name of a setting or variable that holds a credential. */
  static final String SECRET_WORDS =
      "pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|jaas|user[._-]?info|(?:api|access|private|account|keystore)[._-]?key";

  private static final Pattern URL_LOGIN = Pattern.compile("(?<=://)[^\\s\"]*@");
  private static final Pattern URL_PARAMETERS = Pattern.compile("(://[^\\s\"?;]*[?;])[^\\s\"]+");

  /** In each, group 1 stays and the rest of the match goes. */
  private static final List<Pattern> CONFIDENTIAL =
      List.of(
          Pattern.compile("(?s)()-----BEGIN.*?(?:-----END[A-Z ]*-----|$)"),
          Pattern.compile("(?s)(LoginModule\\s+(?:required|requisite|sufficient|optional)\\s).*"),
          Pattern.compile(
              "(?i)((?:" + SECRET_WORDS + ")(?:[._]config|[._]key)?[\"'\\\\]*\\s*[=:]\\s*)\\S.*"),
          Pattern.compile("(\\b(?:Bearer|Basic) )[\\w.+/=-]{8,}"),
          Pattern.compile("()\\beyJ[\\w-]+\\.[\\w.-]+"),
          // Base64, which unlike a long path or class name has both digits and capitals.
          Pattern.compile(
              "()(?<![A-Za-z0-9+/])(?=[A-Za-z+/]*+\\d)(?=[a-z0-9+/]*+[A-Z])[A-Za-z0-9+/]{40,}+={0,2}"),
          Pattern.compile("(?s)((?:(?:Sink|Source|Connect|Consumer|Producer)Record|Struct)[({]).*"),
          // The last words of a container that runs other people's code.
          Pattern.compile(
              "(exited with code \\d+\\. ).*(?= See `kubectl logs --previous \\S+ -c (?!kafka`|backup`))"));

  private static final Pattern CONNECTOR_FAILURE =
      Pattern.compile("(?s)((?:The connector|Tasks? \\d[\\d, ]*(?:and \\d+ more)?) failed: )(.*)");
  private static final Pattern EXCEPTION =
      Pattern.compile("(?:^|(?<=Caused by: ))[\\w.$]+(?:Exception|Error)\\b");

  private final FailureText known;

  /**
   * @param values those that the resources have lost, which a message may quote
   */
  MessageRedactor(Collection<String> values) {
    known = new FailureText(values);
  }

  String redact(String message) {
    String text =
        CONNECTOR_FAILURE
            .matcher(known.redact(message))
            .replaceAll(
                failure ->
                    Matcher.quoteReplacement(failure.group(1) + exceptionsOf(failure.group(2))));
    text = urls(text);
    for (Pattern confidential : CONFIDENTIAL) {
      text = confidential.matcher(text).replaceAll("$1" + HIDDEN);
    }
    return text;
  }

  /** Hides the login and the parameters of each URL. */
  static String urls(String text) {
    if (!text.contains("://")) {
      return text;
    }
    String anonymous = URL_LOGIN.matcher(text).replaceAll(HIDDEN + "@");
    return URL_PARAMETERS.matcher(anonymous).replaceAll("$1" + HIDDEN);
  }

  /**
   * Only the classes of a connector's exceptions, since a message can quote a record in any form.
   */
  static String exceptionsOf(String cause) {
    String classes =
        EXCEPTION
            .matcher(cause)
            .results()
            .map(MatchResult::group)
            .collect(Collectors.joining(", caused by "));
    return classes.isEmpty() ? HIDDEN : classes + ": " + HIDDEN;
  }
}
