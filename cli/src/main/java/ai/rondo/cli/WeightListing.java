package ai.rondo.cli;

import ai.rondo.training.WeightPlan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Words what training does with each of a model's weights. */
final class WeightListing {
  private static final int NAMES_SHOWN = 3;

  private WeightListing() {}

  /** Returns a heading, and then a line for each weight. */
  static List<String> lines(WeightPlan plan) {
    List<WeightPlan.Entry> entries = plan.entries();
    long copies = entries.stream().mapToLong(entry -> entry.copies().size()).sum();
    String heading =
        String.format(
            Locale.ROOT,
            "weights: %,d numbers trained, %,d frozen",
            count(entries, false),
            count(entries, true));
    List<String> lines = new ArrayList<>();
    lines.add(
        copies == 0
            ? heading
            : heading + "; tied copies: " + copies + " (train --no-tying keeps them apart)");
    lines.addAll(Terminal.aligned(entries.stream().map(WeightListing::row).toList()));
    if (!plan.settings().isEmpty()) {
      lines.add(
          some("  frozen, as single numbers that nothing marks as learned: ", plan.settings()));
    }
    return lines;
  }

  private static long count(List<WeightPlan.Entry> entries, boolean frozen) {
    return entries.stream()
        .filter(entry -> entry.isFrozen() == frozen)
        .mapToLong(WeightPlan.Entry::size)
        .sum();
  }

  private static List<String> row(WeightPlan.Entry entry) {
    return List.of(
        entry.isFrozen() ? "frozen" : "trained",
        entry.name(),
        Arrays.toString(entry.shape()).replace(" ", ""),
        some("in ", entry.modules()),
        Stream.of(
                entry.reason().orElse(""),
                some("tied to ", entry.copies()),
                entry.isFrozen()
                    ? ""
                    : some(
                        "but for the padding row ",
                        entry.paddingRows().stream().map(String::valueOf).toList()))
            .filter(part -> !part.isEmpty())
            .collect(Collectors.joining("; ")));
  }

  private static String some(String lead, List<String> names) {
    if (names.isEmpty()) {
      return "";
    }
    int more = names.size() - NAMES_SHOWN;
    return more > 0
        ? lead + String.join(", ", names.subList(0, NAMES_SHOWN)) + " and " + more + " more"
        : lead + String.join(", ", names);
  }
}
