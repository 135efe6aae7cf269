package dev.castellan.core.settings;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/** Finds the name that someone probably meant. */
public final class Spelling {
  private static final int LONGEST_NAME = 250;

  private Spelling() {}

  /** The closest of the names, if one is close. Case and the choice of separator do not count. */
  public static Optional<String> closest(String typed, Collection<String> names) {
    if (typed.length() > LONGEST_NAME) {
      return Optional.empty();
    }
    String word = letters(typed);
    int tolerated = Math.max(1, Math.min(4, word.length() / 3));
    return names.stream()
        .sorted()
        .filter(name -> distance(word, letters(name)) <= tolerated)
        .min(Comparator.comparingInt(name -> distance(word, letters(name))));
  }

  /** " Did you mean x?" to end a message with, or nothing when no name is close. */
  public static String hint(String typed, Collection<String> names) {
    return closest(typed, names).map(name -> " Did you mean " + name + "?").orElse("");
  }

  private static String letters(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[-_.\\s]", "");
  }

  /** Levenshtein's edit distance. */
  private static int distance(String a, String b) {
    int[] row = new int[b.length() + 1];
    for (int j = 0; j < row.length; j++) {
      row[j] = j;
    }
    for (int i = 1; i <= a.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j < row.length; j++) {
        int replaced = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[b.length()];
  }
}
