package ai.rondo.internal.trainer;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Model;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Applies the caller's wishes to the {@link Verdicts} on a model's constants, and ties copies. */
public final class ParameterChoice {
  private static final int NAMES_SHOWN = 30;

  /**
   * How a model's constants are told apart. A checkpoint's run goes on by the rules that it had.
   */
  public enum Rules {
    /** By all that the file says. */
    INFORMED,
    /** By their values alone, with merged initial values parted. No padding row is kept. */
    PARTED_DEFAULTS,
    /** As the file stores them. */
    STORED
  }

  /**
   * What the caller asked for.
   *
   * @param named the constants to train, or null for every weight that the outputs depend on
   * @param frozen patterns for the weights to leave out, in which {@code *} stands for any text
   * @param unfrozen such patterns for fixed constants to train
   * @param tying whether copies are one parameter
   * @param rules how constants are told apart
   * @param keepPadding whether all zero rows of embeddings stay zero
   */
  public record Wishes(
      @Nullable List<String> named,
      List<String> frozen,
      List<String> unfrozen,
      boolean tying,
      Rules rules,
      boolean keepPadding) {
    public static final Wishes DEFAULT =
        new Wishes(null, List.of(), List.of(), true, Rules.INFORMED, false);

    /**
     * Returns the ways to train exactly a checkpoint's parameters. Its entries don't say which
     * other constants go with each, so the caller takes the way that gives its fingerprint. There
     * is no way if the caller has frozen one of the parameters by its name.
     */
    public List<Wishes> toTrain(List<String> parameters) {
      if (frozen.stream().anyMatch(pattern -> parameters.stream().anyMatch(matcher(pattern)))
          || (named != null && !Set.copyOf(named).equals(Set.copyOf(parameters)))) {
        return List.of();
      }
      List<Wishes> ways = new ArrayList<>();
      for (Rules way : Rules.values()) {
        for (boolean ties : tying ? List.of(true, false) : List.of(false)) {
          ways.add(new Wishes(parameters, List.of(), unfrozen, ties, way, keepPadding));
        }
      }
      return ways;
    }
  }

  /** The constants that were chosen from. */
  public final ModelConstants constants;

  /** The weights and other tensors, trained and fixed, in the model's order. */
  public final List<Weight> weights = new ArrayList<>();

  /** The single numbers, such as an epsilon, that are fixed and not among the weights. */
  public final List<String> settings = new ArrayList<>();

  private final Wishes wishes;
  private final WeightUses uses;
  private final Verdicts verdicts;
  private final List<String> lost;
  private final Set<String> matched = new HashSet<>();

  private ParameterChoice(Model model, Wishes wishes) {
    this.wishes = wishes;
    constants =
        wishes.rules() == Rules.STORED
            ? new ModelConstants(model)
            : MergedConstants.parted(model, wishes.rules() == Rules.INFORMED);
    uses = new WeightUses(constants.unlooped());
    verdicts = new Verdicts(constants, uses);
    lost = new ArrayList<>(wishes.named() == null ? verdicts.lostParameters() : List.of());
    lost.removeIf(name -> matches(wishes.frozen(), List.of(name, ModulePaths.moduleOf(name))));
  }

  /**
   * Chooses among the constants of a model.
   *
   * @param outputs the values that losses are taken of
   */
  public static ParameterChoice of(Model model, List<String> outputs, Wishes wishes) {
    ParameterChoice choice = new ParameterChoice(model, wishes);
    choice.choose(outputs);
    choice.requireMatches("freeze", wishes.frozen());
    choice.requireMatches("unfreeze", wishes.unfrozen());
    return choice;
  }

  /** Chooses for all of a model's outputs, with no wishes. */
  public static ParameterChoice of(Model model) {
    return of(model, Graphs.names(model.graph().outputs()), Wishes.DEFAULT);
  }

  /** Returns a model's constants as a trainer has them, with those that were merged apart. */
  public static ModelConstants constantsOf(Model model) {
    return MergedConstants.parted(model, true);
  }

  /** Says why the model must not be trained this way, if it must not. */
  public Optional<String> refusal() {
    return lost.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "the file lists the parameters %s, but its graph no longer has them, so they cannot be trained. The exporter drops an unused layer, a factor of 1, a term of 0, and a batch norm after a convolution. Export with optimize=False, or train without them: TrainingOptions.withFrozen(%s)"
                .formatted(some(lost), String.join(",", lost)));
  }

  private void choose(List<String> outputs) {
    Set<String> chosen = wanted(outputs);
    Set<String> eligible = new HashSet<>(constants.learned());
    for (String name : constants.values().keySet()) {
      if (verdicts.isSetting(name) && wishes.named() == null && !wishes.unfrozen().contains(name)) {
        settings.add(name);
        eligible.remove(name);
      } else if (chosen.contains(name)) {
        eligible.add(name);
      }
    }
    settings.retainAll(chosen);
    // A group of copies is named after its first constant, so the requested constants go first.
    Map<String, Tensor> ordered = new LinkedHashMap<>(constants.values());
    ordered.keySet().retainAll(chosen);
    ordered.putAll(constants.values());
    ordered.keySet().retainAll(eligible);
    BiPredicate<String, String> tied =
        (first, second) ->
            wishes.tying()
                && (wishes.rules() != Rules.INFORMED || verdicts.mayBeOne(first, second));
    for (List<Ties.Copy> copies : Ties.among(ordered, tied)) {
      if (chosen.contains(copies.get(0).name())) {
        add(copies);
      }
    }
  }

  /** Returns the constants that the caller named, or else all that the outputs depend on. */
  private Set<String> wanted(List<String> outputs) {
    Set<String> needed = new LinkedHashSet<>(constants.values().keySet());
    needed.retainAll(
        Graphs.computing(constants.unlooped().withInputs(List.of()), outputs)
            .initializers()
            .keySet());
    List<String> named = wishes.named();
    if (named == null) {
      return needed;
    }
    for (String name : named) {
      if (!needed.contains(name)) {
        throw new InvalidDataException(
            "%s depends on no floating-point constant \"%s\", expected one of %s"
                .formatted(quoted(outputs), name, some(needed)));
      }
    }
    return new HashSet<>(named);
  }

  private void add(List<Ties.Copy> copies) {
    List<String> names = copies.stream().map(Ties.Copy::name).toList();
    Set<String> modules = new LinkedHashSet<>();
    Set<String> aliases = new HashSet<>(names);
    for (String name : names) {
      aliases.addAll(verdicts.sourcesOf(name));
      for (WeightUses.Use use : uses.of(name)) {
        String module = ModulePaths.of(use.node());
        if (!module.isEmpty()) {
          modules.add(module);
          if (!name.startsWith(module + ".")) {
            aliases.add(module + "." + ModulePaths.parameterName(use.node(), use.input()));
          }
        }
      }
    }
    aliases.addAll(modules);
    // A running statistic, say, must not start to learn because its module matches.
    boolean unfrozen =
        verdicts.isWeightLike(names.get(0))
            ? matches(wishes.unfrozen(), aliases)
            : matches(wishes.unfrozen().stream().filter(names::contains).toList(), names);
    Optional<String> fixed =
        names.stream()
            .filter(name -> !unfrozen && wishes.named() == null)
            .flatMap(name -> verdicts.whyFixed(name).stream())
            .findFirst();
    if (matches(wishes.frozen(), aliases) && fixed.isEmpty()) {
      fixed = Optional.of("as asked");
    }
    List<PaddingRows> padding = new ArrayList<>();
    if (wishes.keepPadding() || (wishes.rules() == Rules.INFORMED && !unfrozen)) {
      copies.forEach(copy -> padding.add(PaddingRows.of(copy, uses, wishes.keepPadding())));
    }
    padding.removeIf(rows -> rows.rows().isEmpty());
    weights.add(new Weight(copies, List.copyOf(modules), fixed, padding));
  }

  /** Returns whether any of the patterns matches one of the texts, and notes those that do. */
  private boolean matches(List<String> patterns, Collection<String> texts) {
    List<String> found =
        patterns.stream().filter(pattern -> texts.stream().anyMatch(matcher(pattern))).toList();
    matched.addAll(found);
    return !found.isEmpty();
  }

  private void requireMatches(String verb, List<String> patterns) {
    for (String pattern : patterns) {
      if (!matched.contains(pattern)) {
        List<String> modules =
            weights.stream().flatMap(weight -> weight.modules().stream()).distinct().toList();
        throw new InvalidDataException(
            "no weight to %s matches \"%s\"; the weights are %s%s"
                .formatted(
                    verb,
                    pattern,
                    some(weights.stream().map(Weight::name).toList()),
                    modules.isEmpty() ? "" : ", in the modules " + some(modules)));
      }
    }
  }

  private static Predicate<String> matcher(String pattern) {
    String expression =
        Arrays.stream(pattern.split("\\*", -1))
            .map(Pattern::quote)
            .collect(Collectors.joining(".*"));
    return Pattern.compile(expression, Pattern.DOTALL).asMatchPredicate();
  }

  /** Names some values for a message. */
  static String quoted(List<String> values) {
    return values.stream().collect(Collectors.joining("\" with \"", "\"", "\""));
  }

  private static String some(Collection<?> items) {
    return items.stream().limit(NAMES_SHOWN).toList()
        + (items.size() > NAMES_SHOWN ? " and " + (items.size() - NAMES_SHOWN) + " more" : "");
  }
}
