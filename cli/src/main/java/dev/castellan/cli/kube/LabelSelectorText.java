package dev.castellan.cli.kube;

import dev.castellan.cli.terminal.CommandException;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorRequirement;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a label selector as kubectl's -l takes it. */
public final class LabelSelectorText {
  private static final String KEY = "([A-Za-z0-9][\\w./-]*)";
  private static final Pattern EXISTS = Pattern.compile("(!?)\\s*" + KEY);
  private static final Pattern EQUALS = Pattern.compile(KEY + "\\s*(==?|!=)\\s*([\\w.-]*)");
  private static final Pattern AMONG =
      Pattern.compile(KEY + "\\s+(in|notin)\\s*\\(([\\w.,\\s-]+)\\)");
  private static final Pattern COMMA_OUTSIDE_PARENTHESES = Pattern.compile(",(?![^(]*\\))");

  private LabelSelectorText() {}

  /** An empty text selects everything. */
  public static LabelSelector parse(String text) {
    return new LabelSelector(
        text.isBlank()
            ? List.of()
            : Arrays.stream(COMMA_OUTSIDE_PARENTHESES.split(text, -1))
                .map(term -> requirement(term.strip()))
                .toList(),
        Map.of());
  }

  private static LabelSelectorRequirement requirement(String term) {
    Matcher exists = EXISTS.matcher(term);
    if (exists.matches()) {
      return new LabelSelectorRequirement(
          exists.group(2), exists.group(1).isEmpty() ? "Exists" : "DoesNotExist", List.of());
    }
    Matcher values = (term.endsWith(")") ? AMONG : EQUALS).matcher(term);
    if (!values.matches()) {
      throw new CommandException(
          "--selector has \"%s\". Write it as team=shop, team!=shop, team in (shop, billing), team or !team."
              .formatted(term));
    }
    return new LabelSelectorRequirement(
        values.group(1),
        List.of("!=", "notin").contains(values.group(2)) ? "NotIn" : "In",
        Arrays.stream(values.group(3).split(",", -1)).map(String::strip).toList());
  }
}
