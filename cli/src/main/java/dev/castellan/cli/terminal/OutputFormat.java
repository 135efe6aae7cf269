package dev.castellan.cli.terminal;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.util.StringQuotingChecker;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.regex.Pattern;

/** The forms of output for programs. */
public enum OutputFormat {
  JSON,
  YAML;

  public void print(Terminal terminal, Object value) {
    printAll(terminal, List.of(value));
  }

  /** Prints the values one after the other; in YAML, as the documents of one file. */
  public void printAll(Terminal terminal, List<?> values) {
    ObjectMapper mapper = this == JSON ? new ObjectMapper() : new ObjectMapper(yaml());
    mapper.setDefaultPropertyInclusion(JsonInclude.Include.NON_NULL);
    try {
      for (Object value : values) {
        terminal
            .out()
            .println(mapper.writerWithDefaultPrettyPrinter().writeValueAsString(value).strip());
      }
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static YAMLFactory yaml() {
    return YAMLFactory.builder()
        .enable(YAMLGenerator.Feature.MINIMIZE_QUOTES)
        .enable(YAMLGenerator.Feature.INDENT_ARRAYS_WITH_INDICATOR)
        .disable(YAMLGenerator.Feature.SPLIT_LINES)
        .stringQuotingChecker(new QuoteAllButWords())
        .build();
  }

  /** Unquoted, a topic named 1e3 or off would come back as a number or a boolean. */
  private static final class QuoteAllButWords extends StringQuotingChecker {
    private static final long serialVersionUID = 1L;
    private static final Pattern WORD =
        Pattern.compile("(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z][\\w./-]*");

    @Override
    public boolean needToQuoteName(String name) {
      return needToQuoteValue(name);
    }

    @Override
    public boolean needToQuoteValue(String value) {
      return !WORD.matcher(value).matches();
    }
  }
}
