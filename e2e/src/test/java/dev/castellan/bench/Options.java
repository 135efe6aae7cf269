package dev.castellan.bench;

import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The command line, which e2e/bench has checked. No rows means all of them. */
record Options(double scale, int rounds, Set<String> rows) {
  static Options parse(String... arguments) {
    double scale = 1;
    int rounds = 1;
    Set<String> rows = new HashSet<>();
    for (Iterator<String> words = List.of(arguments).iterator(); words.hasNext(); ) {
      String word = words.next();
      switch (word) {
        case "--scale" -> scale = Double.parseDouble(words.next());
        case "--rounds" -> rounds = Integer.parseInt(words.next());
        default -> rows.add(word);
      }
    }
    return new Options(scale, rounds, rows);
  }

  boolean wantsAny(String... names) {
    return rows.isEmpty() || Stream.of(names).anyMatch(rows::contains);
  }

  int scaled(int size) {
    return Math.max(1, (int) Math.round(size * scale));
  }
}
